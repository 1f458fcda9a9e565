/** What to try when an answer is empty, weak, partial or failed. */

import { h } from "../../common/dom.js";
import { failure } from "../../common/failures.js";
import { count, stageName, words } from "../../common/format.js";
import { card, empty, notice } from "../../common/widgets.js";
import { explainUnresolved } from "../graph/absence.js";

const NARROWING = [
  "collection",
  "speaker",
  "metadata",
  "where",
  "source_prefix",
  "trusted_only",
  "project_only",
  "occurred_from",
  "occurred_before",
  "knowledge_at",
  "fact_at",
];
const GRAPH_STATES = {
  no_eligible_anchors: "The graph had no match to start from. Try a name that the sources use.",
  no_neighbors: "The graph found nothing linked to the best matches. Try more hops, both directions or all relations.",
};
export const AS_IT_WAS = "A follow-up reads the brain as it was at your question. To include later writes, ask again.";

export const isWeak = (result) => result.status === "insufficient_support" && result.context.items.length > 0;

const correction = ([typed, meant]) => `“${typed}” was read as “${meant}”.`;

/** `isEmpty` is whether the brain is. */
export function remarks(result, request, brain, isEmpty) {
  const { not_indexed, left_out, reasons, waiting = [], standing_left_out } = result.coverage;
  const found = result.context.items.length > 0;
  const corrections = Object.entries(result.coverage.corrections ?? {});
  const acronyms = (result.coverage.rewritten ?? 0) - corrections.length;
  const [title, advice] =
    result.iterative?.round > 1
      ? ["This follow-up found no answer", `The items below are only the nearest that are not above. ${AS_IT_WAS}`]
      : [
          "Nothing here seems to answer this",
          "The items below are only the nearest that the brain has. Try other words, or follow up on a name.",
        ];
  return [
    corrections.length > 0 && notice("info", corrections.map(correction).join(" ")),
    !found && card({}, isEmpty ? emptyBrain(brain) : nothingFound(result, request, brain)),
    isWeak(result) && h("section.card.unanswered", { role: "status" }, empty("search", title, advice)),
    (request.occurred_from || request.occurred_before) &&
      notice("info", "The filter on dates also leaves out every source and message that has no date."),
    reasons.length > 0 && notice("warn", h("strong", "Partial. "), reasons.map(explain).join(" ")),
    not_indexed > 0 &&
      notice(
        "info",
        `${count(not_indexed, "source is", "sources are")} not yet indexed in full. `,
        waiting.length
          ? `Indexing waits: ${waiting.map(words).join(", ")}. Sources says why.`
          : "Ask again when indexing ends.",
      ),
    acronyms > 0 && h("p.soft.small", `${count(acronyms, "word was", "words were")} also searched by acronym.`),
    standing_left_out > 0 && notice("info", `${count(standing_left_out, "standing item")} did not fit.`),
    found &&
      left_out > 0 &&
      notice("info", `${count(left_out, "item")} did not fit. Raise the budget under Options to see more.`),
    found && GRAPH_STATES[result.graph.state] && h("p.soft.small", GRAPH_STATES[result.graph.state]),
  ];
}

function emptyBrain(brain) {
  const title = brain.isPinned ? "This brain holds nothing that your token may see" : "This brain is empty";
  if (!brain.canWrite) return empty("file", title, "Someone with the writer role can add sources.");
  return empty("file", title, "Add some sources, and then ask again.", link(brain, "sources", "Add sources"));
}

function nothingFound({ coverage, iterative }, request, brain) {
  if (coverage.withheld) {
    const advice =
      "The mode, or the rejection of a claim that cites them, keeps them back. Pick another mode under Options, or review the claims.";
    return empty(
      "claim",
      `${count(coverage.withheld, "match was", "matches were")} withheld`,
      advice,
      link(brain, "claims", "Open claims"),
    );
  }
  if (iterative?.round > 1) return empty("search", "Nothing new", `All that matched is already above. ${AS_IT_WAS}`);
  const narrowed =
    Object.keys(request.scope).length || NARROWING.some((name) => request[name]) || request.mode.startsWith("strict");
  const advice = [
    request.exact && "Check the ID of the exact lookup.",
    narrowed && "Widen the scope, the filters or the mode under Options.",
    request.query &&
      (request.channels.includes("semantic") ? "Try other words." : "Try other words, or tick the Semantic channel."),
    "Check that the brain holds what you are looking for.",
  ];
  return empty("search", "Nothing matches", advice.filter(Boolean).join(" "), link(brain, "sources", "Open sources"));
}

function explain(reason) {
  const unresolved = explainUnresolved(reason);
  if (unresolved) return `The graph found no such edge, but one may exist: ${unresolved}.`;
  const [, bound] = /^graph_(.+)_limit$/.exec(reason) ?? [];
  if (bound) return `The graph stopped at its limit of ${words(bound)}. Fewer hops or relations narrow its search.`;
  const [, stage, cause] = /^(\S+): (\w+)$/.exec(reason) ?? [];
  const lost = stage
    ? `The ${stageName(stage)} stage was lost (${words(cause)})`
    : `A part was lost (${words(reason)})`;
  return `${lost}. Ask again to include it.`;
}

export function failedState(error, brain, again) {
  if (error.code === "cancelled")
    return card({}, empty("close", "Cancelled", "Nothing more will run for this question.", again));
  const optional = error.stage && error.stage !== "merge";
  const remark =
    optional && `To do without the ${stageName(error.stage)} stage, tick “Go on if one fails” under Options.`;
  const mend = error.code?.startsWith("graph") && link(brain, "graph", "See the graph’s status");
  // A recall changes nothing, so there is no doubt about a change to speak of.
  return failure({ message: error.message }, { remark, actions: [again, mend] });
}

function link(brain, view, label) {
  return h("a.button", { href: brain.address(view) }, label);
}
