/** The fleet at a glance: what needs attention, the last minutes in charts, and the queues. */

import { segmented } from "../common/controls.js";
import { h } from "../common/dom.js";
import { count, duration, number, percent } from "../common/format.js";
import { morph } from "../common/morph.js";
import { recalled, remember } from "../common/preferences.js";
import { address } from "../common/shell.js";
import { table } from "../common/tables.js";
import { card, meter, stat } from "../common/widgets.js";
import { clearCache, workersOf } from "./actions.js";
import { alerts } from "./alerts.js";
import { chart } from "./chart.js";
import { actionButton, liveView } from "./live.js";
import { oldest, pauseButton, queueState, slotMeter, timeSplit } from "./queues.js";
import { phaseLegend } from "./waterfall.js";

const RANGES = [
  ["5", "5 min"],
  ["15", "15 min"],
  ["60", "1 hour"],
];
/** A period that has barely begun would give a wild rate. */
const SHORTEST_SECONDS = 3;
/** How far a percentile may lie from the time of the recall that it stands for. */
const PERCENTILE_ERROR = 0.02;

const ended = (period) => period.succeeded + period.failed + period.cancelled;
const refusals = (period) => period.refused + period.rate_limited;
const perSecond = (amount) => (period) => amount(period) / Math.max(period.recorded_seconds, SHORTEST_SECONDS);
const hitShare = ({ cache_hits: hits, cache_misses: misses }) => (hits + misses ? hits / (hits + misses) : null);
const rate = (value) => (value > 0 && value < 0.05 ? "<0.1" : number(value));

export function overview({ signal }) {
  let minutes = RANGES.find(([value]) => value === recalled("minutes"))?.[0] ?? "15";
  const [notices, stats, coverage, tables] = [
    h("div.stack.tight.alerts"),
    h("div.grid.stats"),
    h("p.soft.small"),
    h("div.stack"),
  ];
  const charts = makeCharts();

  function choose(range) {
    remember("minutes", (minutes = range));
    view.refresh();
  }

  async function update() {
    const [fleet, { total, periods, queues }] = await view.read((get) =>
      Promise.all([get("/v1/fleet"), get("/v1/fleet/activity", { minutes })]),
    );
    morph(notices, alerts(fleet, total, view.refresh));
    morph(stats, figures(fleet, total));
    coverage.hidden = total.seconds - total.recorded_seconds < SHORTEST_SECONDS;
    morph(
      coverage,
      `These figures cover ${duration(total.recorded_seconds * 1000)} of the last ${minutes} min. There is no record of the rest.`,
    );
    for (const each of charts)
      each.update({ total, periods: periods.filter((period) => period.seconds >= SHORTEST_SECONDS) });
    morph(tables, queueCard(fleet, queues), fleet.backlogs.length > 0 && backlogCard(fleet.backlogs));
  }

  const controls = [
    segmented("Period", RANGES, minutes, choose),
    actionButton("Clear cache", clearCache, { kind: "", icon: "trash" }),
  ];
  const view = liveView({ title: "Overview", controls, update, signal });
  return view.start(
    notices,
    stats,
    coverage,
    h(
      "div.grid.charts",
      charts.map((each) => each.element),
    ),
    tables,
  );
}

function makeCharts() {
  return [
    chart({
      title: "Recalls, per second",
      bars: true,
      format: rate,
      linkOf: jobsOf,
      series: [
        { name: "Succeeded", tone: "accent", value: perSecond((period) => period.succeeded - period.partial) },
        { name: "Partial", tone: "plum", value: perSecond((period) => period.partial) },
        { name: "Failed", tone: "bad", value: perSecond((period) => period.failed) },
        { name: "Refused", tone: "warn", value: perSecond(refusals) },
      ],
    }),
    chart({
      title: "Latency, without cache hits",
      format: duration,
      linkOf: (period) => jobsOf(period, { min_ms: Math.floor(period.p95_ms * (1 - PERCENTILE_ERROR)) }),
      series: [
        { name: "p95", tone: "plum", value: (period) => period.p95_ms },
        { name: "p50", tone: "info", value: (period) => period.p50_ms },
      ],
    }),
    chart({
      title: "Writes and upkeep, jobs per second",
      bars: true,
      format: rate,
      linkOf: jobsOf,
      none: "No writes in this period",
      series: [
        { name: "Succeeded", tone: "info", value: perSecond((period) => period.durable_succeeded) },
        { name: "Failed", tone: "bad", value: perSecond((period) => period.durable_failed) },
      ],
    }),
    chart({
      title: "Cache hits",
      format: percent,
      top: 1,
      series: [{ name: "Share of recalls", tone: "good", value: hitShare }],
    }),
  ];
}

/** The address of the jobs that ended in a period. */
function jobsOf({ start, seconds }, filters) {
  const end = new Date(Date.parse(start) + seconds * 1000);
  return address("jobs", { ...filters, finished_from: start, finished_before: end.toISOString() });
}

function figures({ queues, workers, unfinished_recalls: unfinished }, total) {
  const sum = (some, name) => some.reduce((all, each) => all + each[name], 0);
  const serving = workers.filter((worker) => worker.state === "serving");
  const longest = Math.max(...queues.filter(({ name }) => name !== "ingest").map((queue) => queue.oldest_seconds ?? 0));
  const recorded = (amount) => number(total.recorded_seconds ? amount : null);
  const failedShare = percent(ended(total) ? total.failed / ended(total) : null);
  return [
    stat("Recalls", recorded(ended(total)), { note: `${recorded(refusals(total))} refused` }),
    stat("Failed", recorded(total.failed), { note: `${failedShare} of recalls`, tone: total.failed ? "bad" : null }),
    stat("Uncached p95", duration(total.p95_ms), { note: `p50 ${duration(total.p50_ms)}` }),
    stat("Cache hits", percent(hitShare(total)), { note: count(total.cache_hits, "recall") }),
    stat("Recalls in flight", number(unfinished), {
      note: longest ? `longest wait ${duration(longest * 1000)}` : "none is queued",
    }),
    stat("Workers", number(serving.length), {
      note: `${sum(serving, "busy")} / ${sum(serving, "concurrency")} threads`,
    }),
  ];
}

function queueCard({ queues, workers }, activity) {
  const of = (queue) => activity.find((each) => each.name === queue.name);
  const columns = [
    { title: "Queue", cell: (queue) => h("div.row.named", h("b", queue.name), queueState(queue)) },
    { title: "Waiting", class: "number", cell: (queue) => number(queue.depth) },
    { title: "Oldest", class: "number", cell: oldest },
    { title: "Running", class: "number", cell: (queue) => number(queue.running) },
    { title: "Workers", class: "number", cell: (queue) => number(workersOf(queue.name, workers).length) },
    { title: "Read slots", cell: slotMeter },
    { title: "Mean time of a stage", cell: (queue) => timeSplit(of(queue)) },
    { class: "actions", cell: pauseButton },
  ];
  return card({ title: "Queues", actions: phaseLegend() }, table("Queues", columns, queues));
}

function backlogCard(backlogs) {
  const size = (backlog) => backlog.recalls + backlog.durable_jobs;
  const columns = [
    { title: "Brain", cell: ({ brain }) => h("a", { href: address("jobs", { brain }) }, brain) },
    { title: "Recalls", class: "number", cell: (backlog) => number(backlog.recalls) },
    { title: "Writes and upkeep", class: "number", cell: (backlog) => number(backlog.durable_jobs) },
    { title: "Against the largest", cell: (backlog) => meter("Backlog", size(backlog), size(backlogs[0])) },
  ];
  return card(
    { title: "Unfinished jobs by brain" },
    table("Backlogs", columns, backlogs, (backlog) => backlog.brain),
  );
}
