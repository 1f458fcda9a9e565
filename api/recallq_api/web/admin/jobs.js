/** The jobs of all brains. */

import { isUnfinished } from "../common/api.js";
import { button, field, form, input, select } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { dateTime, day, duration, stageName, time, words } from "../common/format.js";
import { address } from "../common/shell.js";
import { pagedTable } from "../common/tables.js";
import { badge, card, empty } from "../common/widgets.js";
import { cancelJob, dismissJob, retryJob, shortJobId } from "./actions.js";
import { actionButton, liveView } from "./live.js";
import { miniature } from "./waterfall.js";

const TONES = { queued: "neutral", running: "info", succeeded: "good", failed: "bad", cancelled: "warn" };
const KINDS = ["recall", "followups", "ingest", "files", "claim", "snapshot", "purge", "import", "reembed", "rebuild"];
const PAGE_SIZE = 25;

export function jobLink(id) {
  return h("a.mono.nowrap", { href: address("jobs", { id }), title: id }, shortJobId(id));
}

export function jobState({ status, cached, partial, waiting, joined_at_ms: joined }) {
  return h(
    "span.row.named",
    partial ? badge("partial", "warn", "It was answered without a channel that failed") : badge(status, TONES[status]),
    waiting && badge("waiting", "warn", waiting.detail),
    cached && badge("cached", "accent", "Answered from the cache"),
    joined > 0 && badge("shared", "plum", "It joined an equal recall that was in flight"),
  );
}

export function jobButtons(job, kind = "small") {
  const options = { kind, about: `job ${job.id.slice(0, 12)}` };
  return [
    isUnfinished(job) && job.token && actionButton("Cancel", () => cancelJob(job), options),
    job.retriable &&
      actionButton(job.waiting ? "Retry now" : "Retry", () => retryJob(job), { ...options, icon: "refresh" }),
    job.dead && actionButton("Dismiss", () => dismissJob(job), options),
  ];
}

export const brainOf = ({ brain }) => brain ?? h("span.soft", "erased");

export function moment(at) {
  return h("time.nowrap", { datetime: at, title: dateTime(at) }, day(at) === day(Date.now()) ? time(at) : dateTime(at));
}

/** A live view of the jobs that `query()` names, a page at a time. Gives its `element`, and `restart`. */
export function liveJobs({ columns, query, whenEmpty, ...heading }, ...above) {
  const view = liveView({ ...heading, update: () => list.refresh() });
  const list = pagedTable({
    label: heading.title,
    columns,
    load: (after) => view.read((get) => get("/v1/fleet/jobs", { ...query(), after, limit: PAGE_SIZE })),
    whenEmpty: ({ next }) =>
      next ? empty("search", "None so far", "Older jobs have not been searched: go on to the next page.") : whenEmpty(),
    onError: view.onError,
    onHold: view.onHold,
  });
  return { element: view.start(above, card({}, list.element)), restart: list.restart };
}

/** Each channel that a partial recall went without, and why. */
export const lostStages = ({ stages }) =>
  stages.filter(({ cause }) => cause).map(({ name, cause }) => `${stageName(name)}: ${words(cause)}`);

const causeOf = (job) => words((job.error ?? job.waiting)?.code ?? lostStages(job).join(", "));

const COLUMNS = [
  { title: "Job", cell: (job) => jobLink(job.id) },
  {
    title: "Status",
    cell: (job) => [jobState(job), h("div.soft.small", causeOf(job))],
  },
  { title: "Kind", cell: (job) => job.kind },
  { title: "Brain", cell: brainOf },
  { title: "Submitted", cell: (job) => moment(job.submitted_at) },
  { title: "Stages", cell: miniature },
  { title: "Took", class: "number", cell: (job) => duration(job.elapsed_ms) },
  { class: "actions", cell: jobButtons },
];

export function jobList({ params, signal }) {
  const given = (name, allowed) => (allowed.test(params.get(name) ?? "") ? params.get(name) : "");
  const statuses = [...Object.keys(TONES), "partial"];
  const brainPattern = "[a-z0-9._\\-]{1,64}";
  const filters = form(
    apply,
    field(
      "Status",
      select("status", [["", "Any"], ...statuses], { value: given("status", new RegExp(`^(${statuses.join("|")})$`)) }),
    ),
    field(
      "Kind",
      input("kind", { list: "kinds", placeholder: "Any", maxlength: 64, value: given("kind", /^\w{1,64}$/) }),
    ),
    field(
      "Brain",
      input("brain", {
        placeholder: "Any",
        pattern: brainPattern,
        value: given("brain", new RegExp(`^${brainPattern}$`)),
      }),
    ),
    field(
      "Took at least, ms",
      input("min_ms", { type: "number", min: 0, max: 1e9, placeholder: "Any", value: given("min_ms", /^\d{1,9}$/) }),
    ),
    h(
      "datalist",
      { id: "kinds" },
      KINDS.map((value) => h("option", { value })),
    ),
    button("Filter", null),
  );
  const opener = form(
    (data) => (location.hash = address("jobs", { id: data.get("id").trim() })),
    field("Job ID", input("id", { placeholder: "r_… or j_…", required: true })),
    button("Open", null),
  );
  const periodChip = h("div.row.narrowing");
  let wanted = Object.fromEntries(new FormData(filters));
  let period = periodIn(params);

  function apply(data) {
    wanted = Object.fromEntries(data);
    history.replaceState(null, "", address("jobs", { ...wanted, ...period }));
    jobs.restart();
  }

  function dropPeriod() {
    period = null;
    fill(periodChip);
    filters.requestSubmit();
  }

  function query() {
    const partial = wanted.status === "partial" && { status: "succeeded", partial: true };
    return { ...wanted, ...period, ...partial };
  }

  if (period) {
    const text = `Ended from ${time(period.finished_from)} to ${time(period.finished_before)}`;
    fill(periodChip, badge(text, "accent"), button("Any time", dropPeriod, { kind: "quiet small", icon: "close" }));
  }
  filters.addEventListener("change", () => filters.requestSubmit());
  const jobs = liveJobs(
    {
      title: "Jobs",
      description: "Recalls are kept for 15 minutes, and writes for a day. Their queries and text are never shown.",
      columns: COLUMNS,
      query,
      whenEmpty: () =>
        period || Object.values(wanted).some(Boolean)
          ? empty(
              "search",
              "No job matches",
              "Loosen the filters. A recall that ended over 15 minutes ago is no longer kept.",
            )
          : empty("list", "No jobs yet", "They appear here as soon as somebody writes or recalls."),
      signal,
    },
    h("div.filters", filters, opener),
    periodChip,
  );
  return jobs.element;
}

/** The stretch of time that a link from a chart names, if any. */
function periodIn(params) {
  const ends = ["finished_from", "finished_before"].map((name) => [name, params.get(name)]);
  return ends.every(([, moment]) => Date.parse(moment)) ? Object.fromEntries(ends) : null;
}
