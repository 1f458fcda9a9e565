/** One claim: its supports, its rivals, its revisions, and what the caller's role lets them do to it. */

import { get } from "../../common/api.js";
import { button, linkButton } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { dateTime } from "../../common/format.js";
import { table } from "../../common/tables.js";
import { badge, facts, when } from "../../common/widgets.js";
import { storedDrawer } from "../drawer.js";
import { countErasure, erase } from "../erasure.js";
import { inspectEvidence } from "../evidence.js";
import { qualifications } from "../qualifications.js";
import { isWithin, scopeBadges } from "../scope.js";
import { decide, reject, revise, setOperational, stands, supersede, toggleStanding, withdraw } from "./changes.js";

const RECENT_REVISIONS = 20;

export function statement({ subject, predicate, value }) {
  return [h("bdi", subject), " ", h("bdi.predicate", predicate), " ", h("bdi", value)];
}

/** A button for a change. `after` follows even a refusal, which as a rule means that there is a newer revision. */
export function changeButton(label, change, after, options) {
  return button(label, () => change().finally(after), { kind: "small", ...options });
}

export function reviewButtons(brain, claim, after) {
  if (
    !brain.canReview ||
    !brain.canChange(claim.scope) ||
    claim.lifecycle !== "active" ||
    claim.freshness === "superseded"
  )
    return [];
  return [
    claim.review === "proposed" &&
      changeButton("Accept", () => decide(brain, claim, "accepted"), after, { icon: "check" }),
    claim.review !== "rejected" && changeButton("Reject", () => reject(brain, claim), after, { icon: "close" }),
  ];
}

/** Revising it, and whether it comes with every recall. `verb` names a revision of one that is in force. */
export function revisionButtons(brain, claim, after, verb = "Revise") {
  if (claim.review === "rejected" || !brain.canChange(claim.scope)) return [];
  const label = stands(claim) ? verb : "Bring back";
  const marking = claim.standing ? "Unmark as standing" : "Mark as standing";
  return [
    changeButton(label, () => revise(brain, claim, label), after),
    stands(claim) && changeButton(marking, () => toggleStanding(brain, claim), after),
  ];
}

export function openClaim(brain, id) {
  async function render({ signal, redraw, close }) {
    const read = (key) => get(brain.anyScope`/claims/${key}`, { signal });
    const [claim, revisions] = await Promise.all([
      read(id),
      get(brain.anyScope`/claims/${id}/revisions`, { query: { limit: RECENT_REVISIONS }, signal }).catch((error) =>
        error.code === "history_forbidden" ? null : Promise.reject(error),
      ),
    ]);
    const rivals = await Promise.all(claim.conflicts.map(read));
    return [
      h("p.statement", statement(claim)),
      h("div.row", qualifications(claim), rivals.length > 0 && badge("in conflict", "bad")),
      brain.canChange(claim.scope) && h("div.row", actions(brain, claim, redraw, close)),
      particulars(brain, claim),
      section(
        "Supports",
        claim.supports.map((each) => support(brain, each, signal)),
      ),
      rivals.length > 0 &&
        section(
          "In conflict with",
          rivals.map((each) => rival(brain, claim, each, redraw, signal)),
        ),
      section(
        revisions?.next ? "Recent revisions" : "Revisions",
        revisions
          ? h(
              "div.card",
              table("Revisions", REVISION_COLUMNS, revisions.items, (each) => each.revision),
            )
          : h("p.soft", "It once said something else, and your token may not read old versions."),
      ),
    ];
  }

  return storedDrawer(brain, "Claim", render, {
    readState: (signal) => get(brain.anyScope`/claims/${id}`, { signal }),
  });
}

const authorOf = ({ author, author_name: name }) => h("span", { title: `Token ${author}` }, name ?? "another token");

const REVISION_COLUMNS = [
  { title: "Revision", cell: (claim) => claim.revision },
  { title: "Value", class: "wide", cell: (claim) => [claim.value, claim.note && h("p.soft.small", claim.note)] },
  { title: "State", cell: (claim) => h("div.row", qualifications(claim)) },
  { title: "Written", class: "number", cell: (claim) => [when(claim.written_at), h("p.soft.small", authorOf(claim))] },
];

const section = (title, content) => h("section.stack.tight", h("h3", title), content);

function actions(brain, claim, redraw, close) {
  const offer = (label, change) => changeButton(label, () => change(brain, claim), redraw);

  async function eraseClaim() {
    const loss = `All its revisions are removed${claim.review === "rejected" ? ", and with them the rejection" : ""}. Its sources stay.`;
    const counted = await countErasure(brain, { kind: "claim", id: claim.id });
    const name = `${claim.subject} ${claim.predicate} ${claim.value}`;
    if (await erase({ what: "the claim", name, loss, counted, url: brain.anyScope`/claims/${claim.id}` })) close();
  }

  return [
    reviewButtons(brain, claim, redraw),
    brain.canReview &&
      claim.review !== "proposed" &&
      offer("Take the decision back", () => decide(brain, claim, "proposed")),
    revisionButtons(brain, claim, redraw),
    stands(claim) && [offer("Operational state", setOperational), offer("Withdraw", withdraw)],
    (claim.review !== "rejected" || brain.canReview) && button("Erase", eraseClaim, { kind: "small", icon: "trash" }),
  ];
}

function particulars(brain, claim) {
  return facts({
    ID: claim.id,
    Scope: scopeBadges(claim.scope) || "None: it is shared",
    Environments: claim.environments.join(", "),
    "Superseded by": claim.superseded_by && linkButton("Another claim", () => openClaim(brain, claim.superseded_by)),
    Withholds: { spans: "The passages that it cites", all: "All that it cites" }[claim.withholds],
    Written: [`${dateTime(claim.written_at)}, by `, authorOf(claim)],
  });
}

function support(brain, { source_id, version, message_id, bytes, code, excerpt, intact }, signal) {
  const inspect = () => inspectEvidence(brain, { id: source_id, version, message_id, bytes }, signal);
  return h(
    "div.support.stack.tight",
    h(
      "div.row",
      h("span.grow.small", h("strong", code ?? source_id), version && h("span.soft", ` · version ${version}`)),
      !intact && badge("changed since", "warn"),
      !code && button("Inspect evidence", inspect, { kind: "small" }),
    ),
    excerpt && h("blockquote.stored", { class: code && "mono", dir: "auto" }, excerpt),
  );
}

function rival(brain, claim, other, redraw, signal) {
  return h(
    "div.support.stack.tight",
    h(
      "div.row.spread",
      linkButton(statement(other), () => openClaim(brain, other.id)),
      h("span.row", scopeBadges(other.scope), qualifications(other)),
    ),
    other.supports.slice(0, 1).map((each) => support(brain, each, signal)),
    brain.canChange(other.scope) &&
      (isWithin(other.scope, claim.scope)
        ? h(
            "div.row",
            changeButton("Supersede it with this claim", () => supersede(brain, other, claim), redraw),
          )
        : h("p.soft.small", "It holds beyond this claim’s scope, so this claim cannot take its place.")),
  );
}
