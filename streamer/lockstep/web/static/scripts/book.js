// The book: its worth, every position, and what it might lose.

import { card, el, fill, table } from "lockstep/dom";
import { amount, count, figure, fixed, moment, percent, signed, someOf } from "lockstep/format";

const wide = (...parts) => el(".wide", table(...parts));

export function bookPanel() {
  const body = el("");
  const node = card("", "Your book", "Value at risk is the loss that one day in a hundred should exceed.", null, body);

  function update({ picture }) {
    const book = picture?.book ?? picture?.coupling?.book;
    const trouble = picture?.unavailable.book?.reason ?? picture?.coupling?.book_withheld;
    node.hidden = !book && !trouble;
    fill(body, book ? parts(book) : el("p.soft", `No book: ${trouble}.`));
  }
  return { node, update };
}

/** An alert's stored book may be of format 1, which has few of these figures. */
function parts(book) {
  const { currency = "the quote currency", risk, worst_days: worst, backtest = [], positions } = book;
  const unit = `${worst?.unit ?? "day"}s`;
  const shown = [["btc", "BTC beta"], ["btc_worst", `Worst ${unit}`], ["market", "Market beta"], ["market_worst", `Worst ${unit}`]]
    .filter(([key]) => book.beta_exposures?.[key] != null);
  const betas = (found) => shown.map(([key]) => fixed(found[key]));
  const cases = [
    ...(book.what_if ?? []).filter((each) => !each.withheld).map((each) => [each.shock.replaceAll("-", "−"), each.profit]),
    ...(book.past_falls ?? []).map((fall) => [`The fall of ${moment(fall.start).slice(0, 10)}, market ${percent(fall.market)}`, fall.profit]),
  ];
  const guessed = new Set([worst, ...(book.past_falls ?? [])].flatMap((each) => each?.guessed ?? []));
  const notes = [
    ...positions.filter((each) => each.price_note).map((each) => `* The price of ${each.asset} is ${each.price_note}.`),
    ...Object.entries(book.missing).map(([asset, why]) => `${asset} is left out of every figure: ${why}.`),
    positions.some((each) => each.perpetual) && "A perpetual's exposure is no part of net value.",
    ...(book.what_if ?? []).filter((each) => each.withheld).map((each) => `${each.shock} is left out: ${each.withheld}.`),
    book.withheld?.risk && `There is no value at risk: it ${book.withheld.risk}.`,
    guessed.size > 0 && `The median coin stands in for ${someOf([...guessed])} at times when there was no price.`,
  ];
  const known = (rows) => rows.filter((row) => row && !row[1].startsWith("–"));
  return [
    el(".columns",
      table(["Worth", currency], known([
        ["Net value", amount(book.value)],
        ["Long", amount(book.long)],
        ["Short", amount(book.short)],
        ["Cash", amount(book.cash)],
        book.perpetual_profit && ["Perpetuals' profit", signed(book.perpetual_profit)],
        ["Profit over a day", signed(book.profit_day)],
        ["Over a week", signed(book.profit_week)],
        [`Over ${count(book.bars)} bars`, signed(book.profit_window)],
        ["Drawdown", amount(book.drawdown_amount)],
        ["As a share of its high", percent(book.drawdown, 1)],
      ])),
      table(["Risk over the next day", currency], [
        ["Value at risk, 99%", amount(risk?.var)],
        ["With ordinary correlations", amount(worst?.var_ordinary)],
        [`With those of the worst ${unit}`, amount(worst?.var)],
        ["Expected shortfall, 99%", amount(risk?.es)],
        ["Value at risk, 95%", amount(risk?.var_95)],
        ["Expected shortfall, 95%", amount(risk?.es_95)],
        ...backtest.map((each) => [`Days past ${percent(each.level)} (${fixed(each.expected, 1)} expected)`, `${each.breaches}\u00a0of\u00a0${each.days}`]),
        ["Independent bets", fixed(book.effective_bets, 1)],
      ]),
      cases.length > 0 && table(["What if", currency], cases.map(([name, profit]) => [name, signed(profit)]))),
    wide(["Holding", `Exposure, ${currency}`, "Day's profit", "At risk", "Share of risk", "Units", "Price", ...shown.map(([, title]) => title)], [
      ...positions.map((each) => [
        each.asset + (each.price_note ? " *" : ""), amount(each.value), signed(each.profit_day), amount(each.var),
        percent(each.var_share ?? each.risk_share), figure(each.units), figure(each.price), ...betas(each.betas),
      ]),
      ["The book", amount(book.long - book.short || null), signed(book.profit_day), amount(risk?.var), "", "", "", ...betas(book.betas)],
    ]),
    el("p.note.narrow-only", "Scroll the table sideways for risk, prices and betas."),
    notes.filter(Boolean).map((note) => el("p.note", note)),
  ];
}
