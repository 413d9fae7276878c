// The user's named groups.

import { card, el, fill, table } from "lockstep/dom";
import { count, fixed } from "lockstep/format";

export function groupsPanel() {
  const body = el(".columns");
  const node = card("", "Your groups", "Coupling is 0 for independent assets, and 1 if they move as one.", null, body);

  function update({ picture }) {
    const named = Object.entries(picture?.coupling?.groups ?? {});
    node.hidden = !named.length;
    fill(body, table(["Group", "Assets", "Coupling", "Mean correlation"],
      named.map(([name, each]) => [name, count(each.assets.length), fixed(each.market_index), fixed(each.mean_correlation)])));
  }
  return { node, update };
}
