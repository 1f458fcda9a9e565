/** What a context used of its budget, and what is not in it. */

import { h } from "../../common/dom.js";
import { number, words } from "../../common/format.js";
import { table } from "../../common/tables.js";
import { meter } from "../../common/widgets.js";

const OUTCOMES = {
  returned: "Returned",
  did_not_fit: "It did not fit the budget",
  ranked_low: "It ranked below what was returned",
  not_matched: "No channel found it",
  dropped: "Dropped, as a duplicate or a message that is no evidence",
  not_indexed: "It is not indexed yet",
  retired: "It is retired",
  not_found: "Not found: it does not exist, belongs to a user whom you did not name, or is beyond your token",
};

export function coverage(result, request) {
  const { source_groups, unknown_lineage, withheld, left_out, examined, query_bytes_left_out } = result.coverage;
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
      figure(
        "Support",
        result.support.toFixed(2),
        "From 0 to 1. It tells the subject from others, and seldom an answer from a near miss.",
      ),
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
    query_bytes_left_out > 0 &&
      figure("Bytes not searched", number(query_bytes_left_out), "A long question is searched by its telling parts."),
    withheld > 0 && figure("Withheld", withheld, "Matches that the mode, or a rejected claim, kept back.", "warn"),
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

/** What became of each source or message that was expected. */
export function expected(result) {
  const ranks = ({ rank, ranks }) => Object.entries({ ...(rank && { overall: rank }), ...ranks });
  const columns = [
    { title: "Expected", cell: ({ source, id }) => h("span.clip", [source, id].filter(Boolean).join(" · ")) },
    {
      title: "Outcome",
      class: "wide",
      cell: ({ outcome, filters }) => (filters ? `Kept out by ${filters.map(words).join(", ")}` : OUTCOMES[outcome]),
    },
    {
      title: "Rank",
      cell: (each) =>
        h(
          "span.soft.small",
          ranks(each)
            .map((pair) => pair.join(" #"))
            .join(", "),
        ),
    },
  ];
  return result.expected && h("div.card", table("What became of what you expected", columns, result.expected));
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
