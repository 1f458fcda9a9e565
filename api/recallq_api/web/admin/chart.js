/** A chart of values over time. The pointer or the arrow keys pick a moment, and the legend gives its values. */

import { h, svg } from "../common/dom.js";
import { time } from "../common/format.js";
import { card } from "../common/widgets.js";
import { morph } from "../common/morph.js";

const STEPS = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
const minute = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

/**
 * A series is `{name, tone, value(period)}`, where a null value is a gap. With `bars` the series are stacked;
 * otherwise each is a line. `top` fixes the scale. With `linkOf(period)`, a click or Enter goes to that address.
 * `update` takes an activity's `periods` and their `total`. A period of which there is no record is shaded.
 */
export function chart({ title, series, format, bars = false, top, linkOf, none = "No recalls in this period" }) {
  const legend = h("div.legend");
  const plot = h("div.plot", {
    class: linkOf && "linked",
    tabindex: 0,
    role: "slider",
    "aria-label": `${title}: moment`,
    "aria-valuemin": 0,
  });
  let periods = [];
  let total = null;
  let picked = null;

  function pick(index) {
    picked = index === null ? null : Math.max(0, Math.min(index, periods.length - 1));
    if (total) draw();
  }

  function draw() {
    const period = periods[picked] ?? total;
    const moment = period === total ? "Overall" : `${time(period.start)}${isGap(period) ? ", no record" : ""}`;
    const readings = series.map((each) => [each, format(valueIn(period, each))]);
    const entry = ([{ name, tone }, text]) => h("span", h("span.dot", { "data-tone": tone }), name, h("b", text));
    morph(legend, readings.map(entry), periods.some(isGap) && h("span", h("span.swatch.gap-swatch"), "No record"));
    morph(heading, moment);
    plot.ariaValueMax = periods.length - 1;
    plot.ariaValueNow = picked ?? periods.length - 1;
    plot.ariaValueText = [moment, ...readings.map(([{ name }, text]) => `${name} ${text}`)].join(", ");
    morph(plot, picture());
  }

  function picture() {
    const rows = series.map((each) => periods.map((period) => valueIn(period, each)));
    const peaks = bars ? periods.map((_, at) => sumAt(rows, at)) : rows.flat();
    const peak = Math.max(0, ...peaks);
    const scale = top ?? roundedUp(peak);
    const tick = (share) => h("span.level", { style: { bottom: `${share * 100}%` } }, h("span", format(scale * share)));
    const shapes = series.map(({ tone }, at) =>
      svg("g", { "data-tone": tone }, bars ? stacked(rows, at, scale) : line(rows[at], scale, series.length === 1)),
    );
    const times = [0, periods.length >> 1].map((at) => h("span", minute.format(new Date(periods[at].start))));
    const gaps = svg("path.gap", {
      d: periods.map((period, at) => (isGap(period) ? `M${at},0h1v100h-1z` : "")).join(""),
    });
    const cursor = picked !== null && svg("rect.cursor", { x: picked, y: 0, width: 1, height: 100 });
    return [
      h("div", [0, 0.5, 1].map(tick)),
      svg("svg", { viewBox: `0 0 ${periods.length} 100`, preserveAspectRatio: "none" }, gaps, shapes, cursor),
      h("div.times", times, h("span", "now")),
      (bars ? peak === 0 : peaks.every((value) => value === null)) &&
        h("p.quiet-period", periods.some(isGap) ? "None in what was recorded" : none),
    ];
  }

  function pickAt({ clientX }) {
    const { left, width } = plot.getBoundingClientRect();
    pick(Math.floor(((clientX - left) / width) * periods.length));
  }

  function follow() {
    if (linkOf && total) location.hash = linkOf(periods[picked] ?? total);
  }

  plot.addEventListener("pointermove", pickAt);
  plot.addEventListener("click", (event) => {
    pickAt(event);
    // A finger has no other way to read a moment's values.
    if (event.pointerType !== "touch") follow();
  });
  plot.addEventListener("keydown", (event) => {
    if (event.key === "Enter") follow();
    if (!(event.key in STEPS)) return;
    event.preventDefault();
    pick((picked ?? periods.length) + STEPS[event.key]);
  });
  for (const name of ["pointerleave", "blur"]) plot.addEventListener(name, () => pick(null));

  const heading = h("span.soft.small");
  return {
    element: card({ title, actions: heading }, h("div.chart", plot, legend)),
    update(activity) {
      ({ periods, total } = activity);
      pick(picked);
    },
  };
}

const isGap = (period) => !period.recorded_seconds;
const valueIn = (period, { value }) => (isGap(period) ? null : value(period));
const sumAt = (rows, at) => rows.reduce((sum, row) => sum + row[at], 0);
const height = (value, scale) => ((100 * value) / scale).toFixed(2);

/** The next round number whose half is round too. */
function roundedUp(value) {
  if (value <= 0) return 2;
  const power = 10 ** Math.floor(Math.log10(value));
  return Math.max([1, 2, 4, 6, 8, 10].find((step) => step * power >= value) * power, 0.2);
}

function stacked(rows, own, scale) {
  const bar = (value, at) =>
    value
      ? `M${at + 0.12},${100 - height(sumAt(rows.slice(0, own), at), scale)}h.76v-${height(value, scale)}h-.76z`
      : "";
  return svg("path.bars", { d: rows[own].map(bar).join("") });
}

function line(values, scale, shaded) {
  const runs = [[]];
  values.forEach((value, at) =>
    value === null ? runs.push([]) : runs.at(-1).push([at + 0.5, 100 - height(value, scale)]),
  );
  const drawn = runs.filter((points) => points.length);
  const outline = drawn.map((points) => `M${points.join("L")}`).join("");
  const dots = drawn.map((points) => (points.length === 1 ? `M${points[0]}h0` : "")).join("");
  const area = drawn.map((points) => `M${points[0][0]},100L${points.join("L")}V100z`).join("");
  return [
    shaded && svg("path.area", { d: area }),
    svg("path.line", { d: outline }),
    svg("path.line.lone", { d: dots }),
  ];
}
