/** Durable jobs that failed for good, with their causes. */

import { h } from "../common/dom.js";
import { badge, empty, prose } from "../common/widgets.js";
import { retryDeadJobs } from "./actions.js";
import { brainOf, jobButtons, jobLink, liveJobs, moment } from "./jobs.js";
import { actionButton } from "./live.js";

const COLUMNS = [
  { title: "Job", cell: (job) => jobLink(job.id) },
  { title: "Kind", cell: (job) => job.kind },
  { title: "Brain", cell: brainOf },
  { title: "Failed", cell: (job) => moment(job.finished_at) },
  { title: "Cause", class: "cause wide", cell: cause },
  { class: "actions", cell: jobButtons },
];

function cause({ error, kind }) {
  const advice = kind === "import" && " Its archive is not kept, so import it again.";
  return error && [badge(error.code, "bad"), h("p.small", prose(error.detail), advice)];
}

export function deadJobs({ signal }) {
  return liveJobs({
    title: "Dead jobs",
    description:
      "Writes and upkeep that failed. Mend the cause and retry. A write leaves this list once its sources are indexed.",
    controls: actionButton("Retry all", retryDeadJobs, { kind: "", icon: "refresh" }),
    columns: COLUMNS,
    query: () => ({ dead: true }),
    whenEmpty: () => empty("check", "No dead jobs", "A job that keeps failing is set aside here for 30 days."),
    signal,
  }).element;
}
