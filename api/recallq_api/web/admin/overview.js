/** The fleet at a glance: what needs attention, the last minutes in charts, and the queues. */

import { get } from "../common/api.js";
import { segmented } from "../common/controls.js";
import { h } from "../common/dom.js";
import { count, duration, number, percent } from "../common/format.js";
import { recalled, remember } from "../common/preferences.js";
import { address } from "../common/shell.js";
import { card, meter, notice, stat } from "../common/widgets.js";
import { chart } from "./chart.js";
import { action, liveTable, liveView } from "./live.js";
import { morph } from "./morph.js";
import { oldest, pauseButton, queueState, slotMeter, timeSplit } from "./queues.js";
import { phaseLegend } from "./waterfall.js";

const RANGES = [["5", "5 min"], ["15", "15 min"], ["60", "1 hour"]];
/** A period that has barely begun would give a wild rate. */
const SHORTEST_SECONDS = 3;

const ended = (period) => period.succeeded + period.failed + period.cancelled;
const perSecond = (name) => (period) => period[name] / period.seconds;
const hitShare = ({ cache_hits: hits, cache_misses: misses }) => (hits + misses ? hits / (hits + misses) : null);
const rate = (value) => (value > 0 && value < 0.05 ? "<0.1" : number(value));

export function overview({ signal }) {
  let minutes = RANGES.find(([value]) => value === recalled("minutes"))?.[0] ?? "15";
  const [alerts, stats, tables] = [h("div.stack.tight.alerts"), h("div.grid.stats"), h("div.stack")];
  const charts = [
    chart({
      title: "Throughput, per second",
      bars: true,
      format: rate,
      series: [
        { name: "Succeeded", tone: "accent", value: perSecond("succeeded") },
        { name: "Failed", tone: "bad", value: perSecond("failed") },
        { name: "Refused", tone: "warn", value: perSecond("refused") },
      ],
    }),
    chart({
      title: "Latency",
      format: duration,
      series: [
        { name: "p95", tone: "plum", value: (period) => period.p95_ms },
        { name: "p50", tone: "info", value: (period) => period.p50_ms },
      ],
    }),
    chart({ title: "Cache hits", format: percent, top: 1, series: [{ name: "Share of recalls", tone: "good", value: hitShare }] }),
  ];

  function choose(range) {
    remember("minutes", (minutes = range));
    view.refresh();
  }

  function draw([fleet, { total, periods, queues }]) {
    morph(alerts, troubles(fleet));
    morph(stats, figures(fleet, total));
    for (const each of charts) each.update({ total, periods: periods.filter((period) => period.seconds >= SHORTEST_SECONDS) });
    morph(tables, queueCard(fleet, queues), fleet.backlogs.length > 0 && backlogCard(fleet.backlogs));
  }

  const view = liveView(
    {
      title: "Overview",
      controls: [segmented("Period", RANGES, minutes, choose), action("Clear cache", "clearCache", null, { kind: "", icon: "trash" })],
      load: () => Promise.all([get("/v1/fleet", { signal }), get("/v1/fleet/activity", { query: { minutes }, signal })]),
      draw,
      signal,
    },
    alerts,
    stats,
    h("div.grid.charts", charts.map((each) => each.element)),
    tables,
  );
  return view.element;
}

function troubles({ queues, workers, dead_jobs: dead }) {
  const names = (some) => some.map((each) => each.name).join(", ");
  const paused = queues.filter((queue) => queue.paused);
  const unserved = queues.filter((queue) => !queue.paused && !queue.workers);
  const silent = workers.filter((worker) => worker.state === "silent");
  const found = [
    [unserved.length, "bad", `No worker takes tasks from ${names(unserved)}.`, "workers", "See the workers"],
    [paused.length, "warn", `Paused: ${names(paused)}.`, "queues", "See the queues"],
    [silent.length, "warn", `No heartbeat from ${count(silent.length, "worker")}.`, "workers", "See the workers"],
    [dead, "warn", `${count(dead, "job has", "jobs have")} failed for good.`, "dead", "See why"],
  ];
  return found.filter(([amount]) => amount).map(([, tone, text, view, label]) => notice(tone, text, " ", h("a", { href: address(view) }, label)));
}

function figures({ queues, workers }, total) {
  const sum = (some, name) => some.reduce((all, each) => all + each[name], 0);
  const serving = workers.filter((worker) => worker.state === "serving");
  const longest = Math.max(...queues.map((queue) => queue.oldest_seconds ?? 0));
  return [
    stat("Recalls", number(ended(total)), { note: `${number(total.refused)} refused` }),
    stat("Failed", number(total.failed), { note: `${percent(total.failed / ended(total) || 0)} of recalls`, tone: total.failed ? "bad" : null }),
    stat("Latency, p95", duration(total.p95_ms), { note: `p50 ${duration(total.p50_ms)}` }),
    stat("Cache hits", percent(hitShare(total)), { note: count(total.cache_hits, "recall") }),
    stat("Waiting now", number(sum(queues, "depth")), { note: longest ? `oldest ${duration(longest * 1000)}` : "no backlog" }),
    stat("Workers", number(serving.length), { note: `${sum(serving, "busy")} / ${sum(serving, "concurrency")} threads` }),
  ];
}

function queueCard({ queues }, activity) {
  const of = (queue) => activity.find((each) => each.name === queue.name);
  const columns = [
    { title: "Queue", cell: (queue) => h("div.row.named", h("b", queue.name), queueState(queue)) },
    { title: "Waiting", class: "number", cell: (queue) => number(queue.depth) },
    { title: "Oldest", class: "number", cell: oldest },
    { title: "Running", class: "number", cell: (queue) => number(queue.running) },
    { title: "Workers", class: "number", cell: (queue) => number(queue.workers) },
    { title: "Read slots", cell: slotMeter },
    { title: "Mean time of a stage", cell: (queue) => timeSplit(of(queue)) },
    { class: "actions", cell: pauseButton },
  ];
  return card({ title: "Queues", actions: phaseLegend() }, liveTable("Queues", columns, queues, (queue) => queue.name));
}

function backlogCard(backlogs) {
  const size = (backlog) => backlog.recalls + backlog.durable_jobs;
  const columns = [
    { title: "Brain", cell: ({ brain }) => h("a", { href: address("jobs", { brain }) }, brain) },
    { title: "Recalls", class: "number", cell: (backlog) => number(backlog.recalls) },
    { title: "Writes and upkeep", class: "number", cell: (backlog) => number(backlog.durable_jobs) },
    { title: "Against the largest", cell: (backlog) => meter("Backlog", size(backlog), size(backlogs[0])) },
  ];
  return card({ title: "Unfinished jobs by brain" }, liveTable("Backlogs", columns, backlogs, (backlog) => backlog.brain));
}
