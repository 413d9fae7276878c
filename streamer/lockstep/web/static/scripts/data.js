// The health of the data: the feed, what was left out, and what could not be measured.

import { card, el, refill, table } from "lockstep/dom";
import { count, duration, someOf, words } from "lockstep/format";

export function dataPanel() {
  const body = el(".stack");
  const node = card(".half", "Data health", "Bad data is left out, and never counts as a market event.", null, body);

  function update({ picture, status, past }) {
    node.hidden = !picture;
    if (node.hidden) return;
    const live = !past && status;
    const excluded = Map.groupBy(Object.keys(picture.excluded), (asset) => picture.excluded[asset]);
    const tables = [
      [["Feed", ""], [["Outage bars left out", count(picture.outages)], ...(live ? feedRows(live.feed) : [])], ".numbers"],
      [["Receiver", "Sent", "Waiting", "Problem"], Object.entries(live?.delivery ?? {})
        .map(([name, each]) => [name, count(each.sent), count(each.pending), each.problem ?? "none"]), ".numbers"],
      [["Left out", "Assets"], [...excluded].map(([reason, assets]) => [reason, someOf(assets)]), ".prose"],
      [["Not measured", "Why"], Object.entries(picture.unavailable).map(([name, each]) => [words(name), each.reason]), ".prose"],
    ];
    refill(body, tables, () => tables.map((parts) => parts[1].length > 0 && table(...parts)));
  }
  return { node, update, everyPoll: true };
}

const feedRows = (feed) => [
  ["Delay of the newest bar", feed.lag_seconds == null ? "–" : duration(feed.lag_seconds)],
  ["Missing prices", count(feed.gaps)],
  ["Prices revised later, and not applied", count(feed.revisions)],
  ["Failed requests", count(feed.errors)],
  ["Reconnections", count(feed.reconnects)],
];
