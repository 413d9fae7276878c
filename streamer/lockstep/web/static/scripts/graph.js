// A graph whose nodes stay put from one bar to the next.

import { el } from "lockstep/dom";
import { labeller } from "lockstep/format";
import { colour, onThemeChange } from "lockstep/theme";

/**
 * `draw` takes nodes {name, colour, size, labelled} and edges {source, target, width, colour, opacity, dashed}.
 * Tapping a node dims all but its neighbours.
 */
export function graphView({ directed, label }) {
  const node = el(".graph", { role: "img", ariaLabel: label });
  let cy, laidOut = new Set(), subject, focus;

  const style = () => [
    { selector: "node", style: {
      width: "data(size)", height: "data(size)", "background-color": "data(colour)", label: "data(label)",
      color: colour("ink"), "font-size": 11, "text-valign": "bottom", "text-margin-y": 2,
      "text-outline-color": colour("ground"), "text-outline-width": 2,
    } },
    { selector: "edge", style: {
      width: "data(width)", opacity: "data(opacity)", "line-color": "data(colour)", "line-style": "data(line)",
      "target-arrow-color": "data(colour)", "target-arrow-shape": directed ? "triangle" : "none",
      "arrow-scale": 0.8, "curve-style": directed ? "bezier" : "straight",
    } },
    { selector: "node[?labelled]", style: { "z-index": 1 } },
    { selector: ".near", style: { label: "data(short)" } },
    { selector: ".dim", style: { opacity: 0.07 } },
  ];

  function start() {
    // Zooming with the wheel or dragging the ground would trap the page's scrolling.
    cy = cytoscape({ container: node, style: style(), userZoomingEnabled: false, userPanningEnabled: false, boxSelectionEnabled: false });
    cy.on("tap", ({ target }) => {
      focus = target !== cy && target.isNode() && target.id() !== focus ? target.id() : undefined;
      highlight();
    });
    onThemeChange(() => cy.style(style()));
    let width = node.clientWidth;
    new ResizeObserver(() => {
      if (node.clientWidth && node.clientWidth !== width) arrange(true);
      width = node.clientWidth;
    }).observe(node);
  }

  function highlight() {
    cy.elements().removeClass("dim near");
    const near = cy.getElementById(focus).closedNeighborhood();
    if (near.length) near.nodes().addClass("near"), cy.elements().not(near).addClass("dim");
  }

  function arrange(afresh) {
    cy.resize();
    const nodes = cy.nodes();
    if (!nodes.length) return;
    const many = nodes.length > 60;
    // From a circle and not at random, so that the same graph always looks the same.
    if (afresh) cy.layout({ name: directed ? "circle" : "breadthfirst", circle: true, roots: directed ? undefined : nodes.max((each) => each.degree()).ele }).run();
    cy.layout({
      name: "cose", animate: false, randomize: false, numIter: many ? 400 : 1000, componentSpacing: 50,
      idealEdgeLength: directed ? 70 : 30, nodeRepulsion: directed ? 40000 : 8000, gravity: directed ? 1 : 0.3,
    }).run();
    // Stretch the layout to the frame in place of zooming, so that labels keep their size.
    const box = nodes.boundingBox({ includeLabels: false });
    const [across, down] = [cy.width() - 70, cy.height() - 50];
    nodes.positions((each) => ({
      x: 35 + (across * (each.position("x") - box.x1)) / box.w,
      y: 20 + (down * (each.position("y") - box.y1)) / box.h,
    }));
    cy.viewport({ zoom: 1, pan: { x: 0, y: 0 } });
    laidOut = new Set(cy.elements().map((each) => each.id()));
  }

  function draw(nextSubject, nodes, edges) {
    if (!cy) start();
    const id = (...names) => JSON.stringify(names);
    const short = labeller(nodes.map((each) => each.name));
    const wanted = new Map([
      ...nodes.map((each) => ({ ...each, id: id(each.name), short: short(each.name), label: each.labelled ? short(each.name) : "" })),
      ...edges.map((each) => ({
        ...each, id: id(each.source, each.target), source: id(each.source), target: id(each.target),
        line: each.dashed ? "dashed" : "solid",
      })),
    ].map((data) => [data.id, data]));
    cy.batch(() => {
      cy.elements().filter((each) => !wanted.has(each.id())).remove();
      for (const [key, data] of wanted) cy.hasElementWithId(key) ? cy.getElementById(key).data(data) : cy.add({ data });
    });
    const newcomer = nodes.some((each) => !laidOut.has(id(each.name)));
    const changed = [...wanted.keys()].filter((key) => !laidOut.has(key)).length / wanted.size;
    if (nextSubject !== subject || newcomer || changed > (directed ? 0.2 : 0.03)) arrange(nextSubject !== subject || !directed);
    subject = nextSubject;
    highlight();
  }
  return { node, draw };
}
