/** One job. */

import { path } from "../common/api.js";
import { copy } from "../common/clipboard.js";
import { button, segmented } from "../common/controls.js";
import { h } from "../common/dom.js";
import { failure, waitingNotice } from "../common/failures.js";
import { dateTime, duration, number, percent } from "../common/format.js";
import { address } from "../common/shell.js";
import { card, empty, facts, stat } from "../common/widgets.js";
import { shortJobId } from "./actions.js";
import { brainOf, jobButtons, jobState } from "./jobs.js";
import { liveView } from "./live.js";
import { morph } from "../common/morph.js";
import { allowedMs, phaseLegend, waterfall } from "./waterfall.js";

const SCALES = [
  ["work", "Fit the work"],
  ["deadline", "To the deadline"],
];

export function jobPage({ id, signal }) {
  const [buttons, summary, stages, details] = [h("div.row"), h("div.stack"), h("div"), h("div.padded")];
  let scale = "work";
  let shown = null;
  const scales = segmented("Scale", SCALES, scale, (chosen) => draw(shown, (scale = chosen)));

  function draw(job) {
    shown = job;
    scales.hidden = !job.deadline_at || !job.stages.length;
    morph(buttons, jobButtons(job, ""));
    morph(
      summary,
      h("div.grid.stats", figures(job)),
      job.waiting && waitingNotice(job.waiting),
      job.error && failure({ message: `\`${job.error.code}\` ${job.error.detail}` }),
    );
    morph(stages, job.stages.length ? waterfall(job, scale === "deadline") : withoutStages(job));
    morph(details, record(job));
  }

  const view = liveView({
    title: [h("a", { href: address("jobs") }, "Jobs"), h("span.soft", " / "), h("span.mono", shortJobId(id))],
    controls: [buttons, button("Copy ID", () => copy(id, "the job's ID"), { icon: "copy" })],
    update: async () => draw(await view.read(path`/v1/fleet/jobs/${id}`)),
    hasEnded: () => shown?.status === "succeeded" || shown?.status === "cancelled",
    signal,
  });
  return view.start(
    summary,
    card({ title: "Stages", actions: [phaseLegend(), scales] }, stages),
    card({ title: "Details" }, details),
  );
}

function figures(job) {
  const allowed = allowedMs(job);
  const share = job.elapsed_ms / allowed;
  return [
    stat("Status", jobState(job), { note: job.kind }),
    stat(job.finished_at ? "Took" : "So far", duration(job.elapsed_ms), { note: "from the submit" }),
    allowed &&
      stat("Deadline", duration(allowed), { note: `${share < 0.01 ? "under 1%" : percent(Math.min(share, 1))} used` }),
    job.progress &&
      stat("Progress", percent(job.progress.done / job.progress.total || 0), { note: progress(job.progress) }),
    stat("Brain", h("span.clip", brainOf(job)), {
      note: job.brain && h("a", { href: address("jobs", { brain: job.brain }) }, "Its jobs"),
    }),
  ];
}

const progress = ({ done, total }) => `${number(done)} of ${number(total)}`;

function withoutStages({ cached }) {
  return cached
    ? empty("check", "Answered from the cache", "No worker was needed.")
    : empty("info", "Its stages are gone", "They are dropped when something in the brain is erased.");
}

function record(job) {
  return facts({
    ID: h("span.mono", job.id),
    "Submitted by": job.token ? h("span.mono", job.token) : "The service itself",
    Submitted: dateTime(job.submitted_at),
    Deadline: job.deadline_at && dateTime(job.deadline_at),
    Finished: job.finished_at && dateTime(job.finished_at),
    "Joined an equal recall": job.joined_at_ms > 0 && `${duration(job.joined_at_ms)} after that began`,
  });
}
