/** The claims view: queues of what needs a decision, and all the rest. */

import { get } from "../../common/api.js";
import { input, linkButton, segmented } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { pagedTable } from "../../common/tables.js";
import { badge, card, empty, pageHeader, when } from "../../common/widgets.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE, filterBar } from "../lists.js";
import { qualifications } from "../qualifications.js";
import { scopeBadges } from "../scope.js";
import { openClaim, reviewButtons, statement } from "./claim.js";

const QUEUES = {
  all: {
    title: "All",
    query: {},
    none: "No claims yet",
    advice:
      "A claim is a statement that cites its evidence. Agents propose them, and so can a writer who is inspecting a passage.",
  },
  proposed: {
    title: "To review",
    query: { review: "proposed", in_force: true },
    none: "Nothing awaits review",
    advice: "New and revised claims appear here.",
  },
  conflicts: {
    title: "In conflict",
    query: { conflicted: true, in_force: true },
    none: "No conflicts",
    advice: "Claims conflict when they give one subject and predicate different values.",
  },
  lapsed: {
    title: "Needs verification",
    query: { freshness: "needs_verification", in_force: true },
    none: "Nothing needs verification",
    advice: "A claim appears here once the text that it cites has changed.",
  },
  rejected: {
    title: "Rejected",
    query: { review: "rejected" },
    none: "Nothing was rejected",
    advice: "A rejected claim stays here, so that it cannot be proposed again.",
  },
};

export const claimsView = { name: "claims", title: "Claims", icon: "claim", render };

async function render(brain, { signal }) {
  let queue = QUEUES.all;
  const subject = input("subject", { type: "search", placeholder: "Subject, in full", "aria-label": "Subject" });
  const tabs = segmented(
    "Which claims",
    Object.entries(QUEUES).map(([name, { title }]) => [name, title]),
    "all",
    (name) => (queue = QUEUES[name]),
  );
  const filters = filterBar(() => list.restart(), tabs, subject);
  const list = pagedTable({
    label: "Claims",
    columns: [
      {
        title: "Claim",
        cell: (claim) => [linkButton(statement(claim), () => openClaim(brain, claim.id)), scopeBadges(claim.scope)],
      },
      {
        title: "Qualifications",
        class: "wide",
        cell: (claim) => h("div.row", qualifications(claim), claim.conflicts.length > 0 && badge("in conflict", "bad")),
      },
      { title: "Written", class: "number", cell: (claim) => when(claim.written_at) },
      brain.canReview && { class: "actions", cell: (claim) => reviewButtons(brain, claim, () => list.refresh()) },
    ],
    load: (after) =>
      get(brain.anyScope`/claims`, {
        query: { ...queue.query, subject: subject.value.trim(), after, limit: PAGE_SIZE },
        signal,
      }),
    whenEmpty: () =>
      subject.value
        ? empty("search", "No such claim", "Give the whole subject, or search with Recall.")
        : empty("claim", queue.none, queue.advice),
  });
  await keepFresh(brain, signal, list.refresh);
  return [pageHeader("Claims"), card({}, filters.element, list.element)];
}
