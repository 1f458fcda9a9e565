/** Durable jobs that failed for good, with their causes. */

import { h } from "../common/dom.js";
import { badge, empty, prose } from "../common/widgets.js";
import { brainOf, jobButtons, jobLink, moment, pagedJobs } from "./jobs.js";

const COLUMNS = [
  { title: "Job", cell: (job) => jobLink(job.id) },
  { title: "Kind", cell: (job) => job.kind },
  { title: "Brain", cell: brainOf },
  { title: "Failed", cell: (job) => moment(job.finished_at) },
  { title: "Cause", class: "cause", cell: ({ error }) => error && [badge(error.code, "bad"), h("p.small", prose(error.detail))] },
  { class: "actions", cell: jobButtons },
];

export function deadJobs({ signal }) {
  return pagedJobs({
    title: "Dead jobs",
    description: "Writes and upkeep that failed for good. Mend the cause and retry, and the job goes on from where it stopped.",
    columns: COLUMNS,
    query: () => ({ dead: true }),
    whenEmpty: () => empty("check", "No dead jobs", "A job that keeps failing is set aside here for 30 days."),
    signal,
  }).element;
}
