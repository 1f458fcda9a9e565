/** A job's stages on one time line: how long each waited for a worker, waited for a read slot, and ran. */

import { h } from "../common/dom.js";
import { duration, stageName, words } from "../common/format.js";
import { badge } from "../common/widgets.js";

export const PHASES = [
  { label: "Queue wait", field: "queue_wait_ms", kind: "queued" },
  { label: "Slot wait", field: "slot_wait_ms", kind: "slot" },
  { label: "Run", field: "run_ms", kind: "run" },
];
const TONES = { running: "info", waiting_for_slot: "warn", failed: "bad" };

export const allowedMs = (job) => job.deadline_at && new Date(job.deadline_at) - new Date(job.submitted_at);
const endOf = (stage) => PHASES.reduce((sum, { field }) => sum + stage[field], stage.queued_at_ms ?? 0);
const workMs = (job) => Math.max(job.joined_at_ms + job.elapsed_ms, ...job.stages.map(endOf), 0.1);
const share = (ms, span) => `${((100 * ms) / span).toFixed(2)}%`;

export function phaseLegend() {
  return h(
    "div.legend",
    PHASES.map(({ label, kind }) => h("span", h("span.phase.swatch", { class: kind }), label)),
  );
}

/** For a row of a list. */
export function miniature(job) {
  const span = workMs(job);
  return h(
    "div.miniature",
    { "aria-hidden": true },
    job.stages.slice(0, 6).map((stage) => bar(stage, span)),
  );
}

/** The line ends with the work or, if `toDeadline`, with the time allowed. */
export function waterfall(job, toDeadline) {
  const deadline = job.deadline_at && job.joined_at_ms + allowedMs(job);
  const span = 1.03 * Math.max(workMs(job), toDeadline ? deadline : 0);
  const step = tickStep(span);
  const ticks = Array.from({ length: Math.floor(span / step) + 1 }, (_, at) => at * step);
  const marks = () => [
    ticks.map((ms) => h("span.rule", { style: { left: share(ms, span) } })),
    deadline && deadline <= span && h("span.rule.deadline", { style: { left: share(deadline, span) } }),
  ];
  // A deadline beyond the line's end is pointed at from there.
  const flagged = deadline ? Math.min(deadline, span) : Infinity;
  const tick = (ms) => h("span.tick", { style: { left: share(ms, span) } }, ms ? duration(ms) : "0");
  const labels = ticks
    .filter((ms) => ms < 0.95 * span && (ms < flagged - 0.28 * span || ms > flagged + 0.1 * span))
    .map(tick);
  const flag = { title: `The deadline is at ${duration(deadline)}`, style: { left: share(flagged, span) } };
  const end = deadline && h("span.tick.deadline", flag, deadline > span ? "deadline →" : "deadline");
  const heading = (title, ...content) =>
    h("div", { role: "columnheader", "aria-label": title }, content.length ? content : title);

  function row(stage) {
    const cell = (className, ...content) => h("div", { role: "cell", class: className }, content);
    return h(
      "div",
      { role: "row" },
      h("div", { role: "rowheader" }, identity(stage)),
      cell("track", marks(), bar(stage, span)),
      PHASES.map(({ label, field }) =>
        cell(stage[field] ? "number" : "number soft", h("small", label), duration(stage[field] || null)),
      ),
    );
  }

  const head = h(
    "div",
    { role: "row" },
    heading("Stage"),
    heading("Time line", labels, end),
    PHASES.map(({ label }) => heading(label)),
  );
  return h("div.waterfall", { role: "table", "aria-label": "Stages" }, head, job.stages.map(row));
}

function identity({ name, status, attempts, worker }) {
  const state = status !== "succeeded" && badge(words(status), TONES[status]);
  const tries = attempts > 1 && badge(`${attempts} attempts`, "warn");
  return [
    h("div.row", h("b", stageName(name)), state, tries),
    worker && h("span.soft.clip", { title: worker }, worker),
  ];
}

function bar(stage, span) {
  const part = ({ label, field, kind }) =>
    stage[field] > 0 &&
    h("span.phase", {
      class: kind,
      title: `${label} ${duration(stage[field])}`,
      style: { width: share(stage[field], span) },
    });
  return h(
    "div.bar",
    { class: stage.status === "failed" && "failed", style: { "--start": share(stage.queued_at_ms ?? 0, span) } },
    PHASES.map(part),
  );
}

function tickStep(span) {
  const power = 10 ** Math.floor(Math.log10(span / 5));
  return [1, 2, 5, 10].find((step) => step * power >= span / 5) * power;
}
