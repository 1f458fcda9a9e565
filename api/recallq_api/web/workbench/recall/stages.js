/** A recall's stages, as they run. */

import { isUnfinished } from "../../common/api.js";
import { button } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { duration, stageName } from "../../common/format.js";
import { icon } from "../../common/icons.js";

const WAITS = {
  pending: "",
  queued: "waiting for a worker",
  waiting_for_slot: "waiting for a slot",
  failed: "failed",
  skipped: "skipped",
};
const TONES = { succeeded: "good", failed: "bad" };

export function stageTrack(cancel) {
  const submitting = h("li.stage", h("span.spinner"), "Submitting");
  const list = h("ol.row.plain.grow", { "aria-label": "Stages" }, submitting);
  const total = h("span.soft.nowrap", { role: "status" });
  const stopper = button("Cancel", cancel, { kind: "quiet small" });
  const element = h("div.row.stages", { "aria-busy": true }, list, total, stopper);

  function stop() {
    element.ariaBusy = null;
    element.hidden = list.contains(submitting);
    stopper.remove();
    for (const spinner of list.querySelectorAll(".spinner")) spinner.replaceWith(h("span.dot"));
  }

  function show(job) {
    fill(
      list,
      job.result?.cached
        ? h("li.stage", { "data-tone": "good" }, icon("check"), "From the cache")
        : job.stages.map(stage),
    );
    if (isUnfinished(job)) return;
    stop();
    if (job.result)
      total.textContent = `Answered in ${duration(new Date(job.finished_at) - new Date(job.submitted_at))}`;
  }

  return { element, show, stop };
}

function stage({ name, status, queue_wait_ms, slot_wait_ms, run_ms }) {
  const marks = { succeeded: icon("check"), failed: icon("close"), pending: h("span.dot"), skipped: icon("minus") };
  const title = `Waited ${duration(queue_wait_ms)} for a worker and ${duration(slot_wait_ms)} for a slot, and ran for ${duration(run_ms)}`;
  return h(
    "li.stage",
    { "data-tone": TONES[status] ?? "neutral", title },
    marks[status] ?? h("span.spinner"),
    stageName(name),
    h("span.soft", WAITS[status] ?? duration(run_ms)),
  );
}
