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

/** A row of buttons of which one is pressed. `offer` takes [value, label] pairs and returns the chosen value. */
export function choices(onChoose, chosen) {
  const node = el(".choices", { role: "group" });
  let offered = [];
  const draw = () =>
    fill(node, offered.length > 1 && offered.map(([value, label]) =>
      el("button", { ariaPressed: String(value === chosen), onclick: () => choose(value) }, label)));
  function choose(value) {
    chosen = value;
    draw();
    onChoose(value);
  }
  function offer(options, preferred = chosen) {
    const next = options.some(([value]) => value === preferred) ? preferred : options[0]?.[0];
    // Redrawing under the pointer would swallow a click.
    if (JSON.stringify([options, next]) !== JSON.stringify([offered, chosen])) {
      [offered, chosen] = [options, next];
      draw();
    }
    return chosen;
  }
  return { node, offer };
}

/** Like `fill`, but leaves the node alone, with its focus and scroll position, while `key` stays the same. */
export function refill(node, key, children) {
  const text = JSON.stringify(key);
  if (node.key !== text) fill(Object.assign(node, { key: text }), children());
}
