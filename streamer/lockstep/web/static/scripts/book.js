// The user's holdings and named groups.

import { card, el, fill, table } from "lockstep/dom";
import { count, fixed, percent, someOf } from "lockstep/format";

export function bookPanel() {
  const body = el(".columns");
  const node = card("", "Your book and groups",
    "Independent bets fall towards 1 as your holdings start to move as one.", null, body);

  function update({ picture }) {
    const { book, book_withheld, groups = {} } = picture?.coupling ?? {};
    const named = Object.entries(groups);
    node.hidden = !book && !book_withheld && !named.length;
    const missing = Object.keys(book?.missing ?? {});
    fill(body,
      book_withheld && el("p.soft", `No book: ${book_withheld}.`),
      book && table(["Book", ""], [
        ["Value", count(book.value)],
        ["Yearly volatility", percent(book.volatility)],
        ["Drawdown", percent(book.drawdown, 1)],
        ["Independent bets", fixed(book.effective_bets, 1)],
      ]),
      book && table(["Holding", "Share of value", "Share of risk"],
        book.positions.slice(0, 10).map((each) => [each.asset, percent(each.weight), percent(each.risk_share)])),
      missing.length > 0 && el("p.note", `Left out for lack of prices: ${someOf(missing)}.`),
      named.length > 0 && table(["Group", "Assets", "Coupling", "Mean correlation"],
        named.map(([name, each]) => [name, count(each.assets.length), fixed(each.market_index), fixed(each.mean_correlation)])));
  }
  return { node, update };
}
