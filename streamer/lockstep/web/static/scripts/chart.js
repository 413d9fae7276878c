// A time chart with alert marks.

import { el } from "lockstep/dom";
import { fixed, moment } from "lockstep/format";
import { colour, onThemeChange } from "lockstep/theme";

/**
 * `lines` are {label, colour, dash}. `band` labels a shaded range, whose low and high columns follow the lines'.
 * `draw` takes the times, the columns, and the alerts to mark.
 */
export function timeChart({ lines, band, height = 220, format = fixed, tick = format, sync = true }) {
  const node = el(".chart");
  let plot, data, marks = [], zoomed = false;

  function options() {
    const axis = { stroke: colour("soft"), grid: { stroke: colour("line"), width: 1 }, ticks: { show: false } };
    const value = (_, number) => format(number);
    const edge = { label: band, value, stroke: colour("soft", 0), width: 0, points: { show: false } };
    return {
      width: node.clientWidth,
      height,
      tzDate: (seconds) => uPlot.tzDate(new Date(1000 * seconds), "Etc/UTC"),
      cursor: { y: false, sync: { key: sync ? "history" : null } },
      axes: [
        { ...axis, size: 32, space: 80, values: timeLabels },
        { ...axis, size: 48, values: (_, ticks) => ticks.map((each) => tick(each)) },
      ],
      series: [
        { label: "UTC", value: (_, seconds) => (seconds == null ? "–" : moment(1000 * seconds)) },
        ...lines.map((line) => ({
          label: line.label, value, stroke: colour(line.colour), dash: line.dash, width: 1.5, points: { show: false },
        })),
        ...(band ? [{ ...edge, stroke: colour("soft", 0.3) }, { ...edge, class: "unlisted" }] : []),
      ],
      bands: band ? [{ series: [lines.length + 2, lines.length + 1], fill: colour("soft", 0.14) }] : [],
      hooks: {
        draw: [drawMarks],
        setSelect: [() => (zoomed = true)],
      },
    };
  }

  function drawMarks({ ctx, bbox }) {
    ctx.save();
    for (const alert of marks) {
      const x = plot?.valToPos(alert.seconds, "x", true);
      if (!(x >= bbox.left && x <= bbox.left + bbox.width)) continue;
      const size = 5 * devicePixelRatio;
      ctx.fillStyle = colour(alert.severity, 0.3);
      ctx.fillRect(x - devicePixelRatio / 2, bbox.top, devicePixelRatio, bbox.height);
      ctx.fillStyle = colour(alert.severity);
      ctx.fill(new Path2D(`M${x - size} ${bbox.top - size}h${2 * size}l${-size} ${1.5 * size}z`));
    }
    ctx.restore();
  }

  function rebuild() {
    plot?.destroy();
    plot = data && node.clientWidth ? new uPlot(options(), data, node) : undefined;
  }
  onThemeChange(rebuild);
  new ResizeObserver(() => plot?.width !== node.clientWidth && requestAnimationFrame(rebuild)).observe(node);
  node.addEventListener("dblclick", () => (zoomed = false));

  function draw(times, columns, alerts, rescale) {
    [data, marks] = [[times, ...columns], alerts];
    zoomed &&= !rescale;
    if (!plot) return rebuild();
    plot.setData(data, !zoomed);
    if (zoomed) plot.redraw();
  }
  return { node, draw };
}

function timeLabels(_, ticks, _axis, _space, step) {
  const style =
    step >= 28 * 86400 ? { year: "numeric", month: "short" }
    : step >= 86400 ? { month: "short", day: "numeric" }
    : { day: "numeric", month: "short", hour: "2-digit", minute: "2-digit" };
  return ticks.map((seconds) => new Date(1000 * seconds).toLocaleString("en-GB", { ...style, timeZone: "UTC" }));
}
