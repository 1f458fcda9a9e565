/** The jobs of all brains. */

import { get, isUnfinished } from "../common/api.js";
import { button, field, form, input, select } from "../common/controls.js";
import { h } from "../common/dom.js";
import { dateTime, day, duration, time } from "../common/format.js";
import { address } from "../common/shell.js";
import { badge, card, empty } from "../common/widgets.js";
import { action, liveTable, liveView } from "./live.js";
import { morph } from "./morph.js";
import { miniature } from "./waterfall.js";

const TONES = { queued: "neutral", running: "info", succeeded: "good", failed: "bad", cancelled: "warn" };
const KINDS = ["recall", "followups", "ingest", "files", "claim", "snapshot", "purge", "import", "reembed", "rebuild"];
const PAGE_SIZE = 25;

export function jobLink(id) {
  // Recalls' IDs are long, and any part of one tells it from the others.
  return h("a.mono.nowrap", { href: address("jobs", { id }), title: id }, `${id.slice(0, 12)}…`);
}

export function jobState({ status, cached, joined_at_ms: joined }) {
  return h(
    "span.row.named",
    badge(status, TONES[status]),
    cached && badge("cached", "accent", "Answered from the cache"),
    joined > 0 && badge("shared", "plum", "It joined an equal recall that was in flight"),
  );
}

export function jobButtons(job, kind = "small") {
  const options = { kind, about: `job ${job.id.slice(0, 12)}` };
  const retriable = job.status === "failed" || (job.status === "cancelled" && !job.durable);
  return [
    isUnfinished(job) && job.token && action("Cancel", "cancel", job.id, options),
    retriable && action("Retry", "retry", job.id, { ...options, icon: "refresh" }),
    job.dead && action("Dismiss", "dismiss", job.id, options),
  ];
}

export const brainOf = ({ brain }) => brain ?? h("span.soft", "erased");

export function moment(at) {
  return h("time.nowrap", { datetime: at, title: dateTime(at) }, day(at) === day(Date.now()) ? time(at) : dateTime(at));
}

/** A live view of the jobs that `query()` names, a page at a time. Gives its `element`, and `restart`. */
export function pagedJobs({ title, description, columns, query, whenEmpty, signal }, ...above) {
  const list = h("div");
  const newer = button("Newer", () => turnTo(cursors.slice(0, -1)), { kind: "small", icon: "left" });
  const older = button("Older", () => turnTo([...cursors, next]), { kind: "small", icon: "right" });
  const pager = h("nav.row.pager", { "aria-label": "Pages of jobs" }, newer, older);
  let cursors = [null];
  let next = null;

  function turnTo(wanted) {
    [cursors, next] = [wanted, null];
    older.disabled = true;
    view.refresh();
  }

  function draw(page) {
    next = page.next;
    newer.disabled = cursors.length === 1;
    older.disabled = !next;
    pager.hidden = newer.disabled && older.disabled;
    const none = () => (next ? empty("search", "None among the newest jobs", "Go on to older ones.") : whenEmpty());
    morph(list, page.items.length ? liveTable(title, columns, page.items, (job) => job.id) : none());
  }

  const load = () => get("/v1/fleet/jobs", { query: { ...query(), after: cursors.at(-1), limit: PAGE_SIZE }, signal });
  // New jobs would push the row that has the keyboard's focus off the page.
  const held = () => list.querySelector("a:focus-visible") !== null;
  const view = liveView({ title, description, load, draw, held, signal }, above, card({}, list, pager));
  return { element: view.element, restart: () => turnTo([null]) };
}

const COLUMNS = [
  { title: "Job", cell: (job) => jobLink(job.id) },
  { title: "Status", cell: (job) => h("div.row.named", jobState(job), job.error && h("span.soft.small", job.error.code)) },
  { title: "Kind", cell: (job) => job.kind },
  { title: "Brain", cell: brainOf },
  { title: "Submitted", cell: (job) => moment(job.submitted_at) },
  { title: "Stages", cell: miniature },
  { title: "Took", class: "number", cell: (job) => duration(job.elapsed_ms) },
  { class: "actions", cell: jobButtons },
];

export function jobList({ params, signal }) {
  const given = (name, allowed) => (allowed.test(params.get(name) ?? "") ? params.get(name) : "");
  const statuses = [["", "Any"], ...Object.keys(TONES)];
  const brainPattern = "[a-z0-9._\\-]{1,64}";
  const filters = form(
    apply,
    field("Status", select("status", statuses, { value: given("status", new RegExp(`^(${Object.keys(TONES).join("|")})$`)) })),
    field("Kind", input("kind", { list: "kinds", placeholder: "Any", maxlength: 64, value: given("kind", /^\w{1,64}$/) })),
    field("Brain", input("brain", { placeholder: "Any", pattern: brainPattern, value: given("brain", new RegExp(`^${brainPattern}$`)) })),
    h("datalist", { id: "kinds" }, KINDS.map((value) => h("option", { value }))),
    button("Filter", null),
  );
  const opener = form(
    (data) => (location.hash = address("jobs", { id: data.get("id").trim() })),
    field("Job ID", input("id", { placeholder: "r_… or j_…", required: true })),
    button("Open", null),
  );
  let wanted = Object.fromEntries(new FormData(filters));

  function apply(data) {
    wanted = Object.fromEntries(data);
    history.replaceState(null, "", address("jobs", wanted));
    jobs.restart();
  }

  filters.addEventListener("change", () => filters.requestSubmit());
  const jobs = pagedJobs(
    {
      title: "Jobs",
      description: "Recalls are kept for 15 minutes, and writes for a day. Their queries and text are never shown.",
      columns: COLUMNS,
      query: () => wanted,
      whenEmpty: () =>
        Object.values(wanted).some(Boolean)
          ? empty("search", "No job matches", "Loosen the filters.")
          : empty("list", "No jobs yet", "They appear here as soon as somebody writes or recalls."),
      signal,
    },
    h("div.filters", filters, opener),
  );
  return jobs.element;
}
