// Building blocks. Text only ever enters the page as text nodes, so an asset's name cannot become markup.

/** `el("p.note", {title: "…"}, "text", child)`; children that are null or false are skipped. */
export function el(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag || "div");
  node.classList.add(...classes);
  if (rest[0]?.constructor === Object) Object.assign(node, rest.shift());
  return fill(node, ...rest);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

export function card(selector, title, howToRead, controls, ...body) {
  const head = el(".card-head", el("", el("h2", title), el("p", howToRead)), controls);
  return el(`section.card${selector}`, head, ...body);
}

export function table(header, rows, kind = ".numbers") {
  const line = (tag) => (cells) => el("tr", cells.map((cell) => el(tag, cell)));
  return el(`table.rows${kind}`, el("thead", line("th")(header)), el("tbody", rows.map(line("td"))));
}

export const pill = (tone, text) => el(`span.pill.${tone}`, text);

/** A row of buttons. `offer` takes [value, label] pairs and returns the user's choice, or else the usual one. */
export function choices(onChoose) {
  const node = el(".choices", { role: "group" });
  let picked;
  function offer(options, usual) {
    const chosen = [picked, usual].find((value) => options.some(([each]) => each === value)) ?? options[0]?.[0];
    refill(node, [options, String(chosen)], () => options.length > 1 && options.map(([value, label]) =>
      el("button", { ariaPressed: String(value === chosen), onclick: () => onChoose((picked = value)) }, label)));
    return chosen;
  }
  return { node, offer, forget: () => (picked = undefined) };
}

/** Like `fill`, but leaves the node alone, with its focus and scroll position, while `key` stays the same. */
export function refill(node, key, children) {
  const text = JSON.stringify(key);
  if (node.key !== text) fill(Object.assign(node, { key: text }), children());
}
