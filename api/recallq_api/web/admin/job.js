/** One job. */

import { path, Problem } from "../common/api.js";
import { copy } from "../common/clipboard.js";
import { button, segmented } from "../common/controls.js";
import { h } from "../common/dom.js";
import { failure, waitingNotice } from "../common/failures.js";
import { dateTime, duration, number, percent } from "../common/format.js";
import { address } from "../common/shell.js";
import { card, empty, facts, notice, stat } from "../common/widgets.js";
import { shortJobId } from "./actions.js";
import { brainOf, jobButtons, jobState, lostStages } from "./jobs.js";
import { liveView } from "./live.js";
import { morph } from "../common/morph.js";
import { allowedMs, phaseLegend, waterfall } from "./waterfall.js";

const SCALES = [
  ["work", "Fit the work"],
  ["deadline", "To the deadline"],
];
const GONE =
  "A recall is kept for 15 minutes, unless Redis loses its data. A write is kept for a day, or 30 if it failed. If it is newer, check the ID.";
const SETTLED =
  "It is not among the dead jobs: its sources have since been indexed or erased, it was dismissed, or its caller was refused.";

export function jobPage({ id, signal }) {
  const [buttons, summary, stages, details] = [h("div.row"), h("div.stack"), h("div"), h("div.padded")];
  let scale = "work";
  let shown;
  const scales = segmented("Scale", SCALES, scale, (chosen) => draw(shown, (scale = chosen)));

  const cards = h(
    "div.stack",
    card({ title: "Stages", actions: [phaseLegend(), scales] }, stages),
    card({ title: "Details" }, details),
  );

  /** Null if the service does not have it, which is an answer and no outage. */
  const readJob = (get) =>
    get(path`/v1/fleet/jobs/${id}`).catch((error) => (error.status === 404 ? null : Promise.reject(error)));

  function draw(job) {
    shown = job;
    cards.hidden = !job;
    if (!job) {
      morph(buttons);
      return morph(summary, card({}, empty("search", "There is no job with this ID", GONE)));
    }
    scales.hidden = !job.deadline_at || !job.stages.length;
    morph(buttons, jobButtons(job, ""));
    morph(
      summary,
      h("div.grid.stats", figures(job)),
      job.waiting && waitingNotice(job.waiting),
      job.partial && notice("warn", h("strong", "It went on without a channel. "), `${lostStages(job).join("; ")}.`),
      job.error && failure({ message: `\`${job.error.code}\` ${new Problem(job.error).message}` }),
      job.durable && job.status === "failed" && !job.dead && notice("info", SETTLED),
    );
    morph(stages, job.stages.length ? waterfall(job, scale === "deadline") : withoutStages(job));
    morph(details, record(job));
  }

  const view = liveView({
    title: [h("a", { href: address("jobs") }, "Jobs"), h("span.soft", " / "), h("span.mono", shortJobId(id))],
    controls: [buttons, button("Copy ID", () => copy(id, "the job's ID"), { icon: "copy" })],
    update: async () => draw(await view.read(readJob)),
    hasEnded: () => shown === null || shown?.status === "succeeded" || shown?.status === "cancelled",
    signal,
  });
  return view.start(summary, cards);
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
