// The correlation heat map.

import { card, el, fill } from "lockstep/dom";
import { capital, fixed, labeller } from "lockstep/format";
import { channels, colour, onThemeChange } from "lockstep/theme";

export function heatPanel() {
  const canvas = el("canvas.heat", { role: "img", ariaLabel: "Correlation of every pair of assets" });
  const reading = el("p.note");
  const node = card(".half", "Correlation",
    "Every pair of assets, in the tree's order. Deeper blue moves together more; orange moves apart.",
    null, canvas, reading);
  let assets = [], tau, deepest, hint, margin = 0;

  function paint() {
    const side = canvas.clientWidth, size = assets.length;
    if (!side || !size) return;
    canvas.width = canvas.height = side * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const labelled = side / size >= 8;
    margin = labelled ? 64 : 0;
    const cell = (side - margin) / size;
    const pixels = new ImageData(size, size);
    tau.forEach((value, at) => pixels.data.set([...channels(value < 0 ? "warning" : "accent"), (255 * Math.abs(value)) / deepest], 4 * at));
    const small = new OffscreenCanvas(size, size);
    small.getContext("2d").putImageData(pixels, 0, 0);
    pen.imageSmoothingEnabled = false;
    pen.drawImage(small, margin, 0, side - margin, side - margin);
    if (!labelled) return;
    Object.assign(pen, { fillStyle: colour("soft"), font: `${Math.min(10, cell)}px system-ui`, textAlign: "right", textBaseline: "middle" });
    const labels = assets.map(labeller(assets));
    labels.forEach((label, at) => pen.fillText(label, margin - 4, (at + 0.5) * cell, margin - 4));
    pen.rotate(-Math.PI / 2);
    labels.forEach((label, at) => pen.fillText(label, margin - side - 4, margin + (at + 0.5) * cell, margin - 4));
  }
  onThemeChange(paint);
  new ResizeObserver(() => requestAnimationFrame(paint)).observe(canvas);

  canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
    const cell = (canvas.clientWidth - margin) / assets.length;
    const [row, column] = [Math.floor(offsetY / cell), Math.floor((offsetX - margin) / cell)];
    const inside = row in assets && column in assets;
    fill(reading, inside ? `${assets[row]} and ${assets[column]}: ${fixed(tau[row * assets.length + column])}` : hint);
  };

  function update({ picture }) {
    node.hidden = !picture?.heat;
    if (node.hidden) return;
    assets = picture.heat.assets;
    tau = Array.from(atob(picture.heat.hundredths), (byte) => (byte.charCodeAt(0) - 100) / 100);
    deepest = tau.reduce((most, value, at) => (at % (assets.length + 1) ? Math.max(most, Math.abs(value)) : most), 0.3);
    hint = `${capital(picture.heat.method)}'s correlation of ${assets.length} assets; full colour is ${fixed(deepest)}. Point at a cell to read it.`;
    if (!canvas.matches(":hover")) fill(reading, hint);
    paint();
  }
  return { node, update };
}
