/** What a context used of its budget, and what is not in it. */

import { h } from "../../common/dom.js";
import { number, words } from "../../common/format.js";
import { table } from "../../common/tables.js";
import { meter } from "../../common/widgets.js";

export function coverage(result, request) {
  const { source_groups, unknown_lineage, withheld, left_out, examined } = result.coverage;
  const [label, unit] = request.context_tokens
    ? ["Tokens used, estimated", "context_tokens"]
    : ["Bytes used", "context_bytes"];
  const [used, budget] = [result[unit], request[unit]];
  return h(
    "dl.coverage",
    h(
      "div.budget",
      h("dt", label),
      h("dd", number(used), h("span.soft", ` of ${number(budget)}`), meter(label, used, budget)),
    ),
    figure("Items", result.context.items.length, `Chosen from ${number(examined)} that were examined.`),
    typeof result.support === "number" &&
      figure("Support", result.support.toFixed(2), "From 0 to 1. It tells the subject from others, and seldom an answer from a near miss."),
    source_groups > 0 &&
      figure(
        "Source groups",
        source_groups,
        "Versions, copies and sources of one origin are one group. More groups do not prove agreement.",
      ),
    unknown_lineage > 0 &&
      figure(
        "Not grouped",
        unknown_lineage,
        "Items whose source was sent with neither an ID nor an origin, so that its lineage is unknown.",
      ),
    withheld > 0 && figure("Withheld", withheld, "Matches that the mode kept back.", "warn"),
    left_out > 0 && figure("Left out", left_out, "Items that did not fit the budget.", "warn"),
  );
}

function figure(label, value, meaning, tone) {
  return h("div", { title: meaning }, h("dt", label), h("dd", { "data-tone": tone }, value));
}

/** The context as a model reads it, if that format was asked for. */
export function promptText({ text }) {
  return (
    text &&
    h("details.card", h("summary.padded", "The text that a model reads"), h("pre.prompt", { dir: "auto" }, text))
  );
}

/** Every candidate's score, if that was asked for. */
export function candidates({ explain }) {
  const signals = (candidate) =>
    Object.entries(candidate.signals).map(([name, part]) => `${words(name)} ${part.toFixed(2)}`);
  const columns = [
    {
      title: "Source",
      cell: (candidate) => h("span.clip", [candidate.source, candidate.message_id].filter(Boolean).join(" · ")),
    },
    { title: "Score", class: "number", cell: (candidate) => candidate.score.toFixed(3) },
    { title: "Made of", cell: (candidate) => h("span.soft.small", signals(candidate).join(", ")) },
    { title: "Outcome", cell: (candidate) => candidate.left_out ?? "in the context" },
  ];
  return (
    explain?.length > 0 &&
    h(
      "details.card",
      h("summary.padded", `Scores of all ${explain.length} candidates`),
      table("Candidates", columns, explain),
    )
  );
}
