/** What to try when an answer is empty, weak, partial or failed. */

import { h } from "../../common/dom.js";
import { count, words } from "../../common/format.js";
import { card, empty, notice } from "../../common/widgets.js";

const NARROWING = [
  "collection",
  "speaker",
  "metadata",
  "trusted_only",
  "occurred_from",
  "occurred_before",
  "knowledge_at",
  "fact_at",
];
const GRAPH_STATES = {
  no_eligible_anchors: "The graph had no match to start from. Try a name that the sources use.",
  no_neighbors: "The graph found nothing linked to the best matches. Try more hops, both directions or all relations.",
};

export function remarks(result, request, brain) {
  const { not_indexed, left_out, reasons } = result.coverage;
  const found = result.context.items.length > 0;
  return [
    !found && card({}, nothingFound(result, request, brain)),
    found &&
      result.status === "insufficient_support" &&
      notice(
        "warn",
        h("strong", "Only weak leads. "),
        "These may not answer the question. Try other words, or follow up on a name below.",
      ),
    reasons.length > 0 && notice("warn", h("strong", "Partial. "), reasons.map(explain).join(" ")),
    not_indexed > 0 &&
      notice(
        "info",
        `${count(not_indexed, "source is", "sources are")} not yet searchable. Ask again when indexing ends.`,
      ),
    found &&
      left_out > 0 &&
      notice("info", `${count(left_out, "item")} did not fit. Raise “Context bytes” under Options to see more.`),
    found && GRAPH_STATES[result.graph.state] && h("p.soft.small", GRAPH_STATES[result.graph.state]),
  ];
}

function nothingFound({ coverage, iterative }, request, brain) {
  if (coverage.withheld) {
    const advice =
      "This mode keeps them back. Pick the Investigation or History mode under Options, or review the claims.";
    return empty(
      "claim",
      `${count(coverage.withheld, "match was", "matches were")} withheld`,
      advice,
      link(brain, "claims", "Open claims"),
    );
  }
  if (iterative?.round > 1)
    return empty("search", "Nothing new", "All that matches is already above. Try another lead.");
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
  const [, bound] = /^graph_(.+)_limit$/.exec(reason) ?? [];
  if (bound) return `The graph stopped at its limit of ${words(bound)}. Fewer hops or relations narrow its search.`;
  return `A channel was lost (${words(reason)}). Ask again to include it.`;
}

export function failedState(error, brain, again) {
  if (error.code === "cancelled") return empty("close", "Cancelled", "Nothing more will run for this question.", again);
  const title = error.stage ? `The ${error.stage} stage failed` : "That did not work";
  const fallback =
    error.stage && error.stage !== "merge" ? " To do without it, tick “Go on if one fails” under Options." : "";
  const mend = error.code?.startsWith("graph") && link(brain, "graph", "See the graph’s status");
  return h("div", { role: "alert" }, empty("alert", title, error.message + fallback, again, mend));
}

function link(brain, view, label) {
  return h("a.button", { href: brain.address(view) }, label);
}
