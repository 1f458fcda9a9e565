/** What is said where there is nothing to draw. "None" is said only when the search was complete. */

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count, words } from "../../common/format.js";
import { empty } from "../../common/widgets.js";

/** `onName(end, name)` takes a suggested name for the `start` or the `end`. */
export function nothingToDraw(view, asked, onName) {
  const unknown = view.reasons
    .filter((reason) => reason.startsWith("not_found: "))
    .map((reason) => reason.slice("not_found: ".length));
  if (unknown.length) return unknownNames(unknown, view.suggestions ?? {}, onName);
  if (asked.end && view.partial) {
    const doubt = `One may exist: ${view.reasons.map(explainBound).join(", and ")}.`;
    if (view.reasons.every(explainUnresolved)) return empty("graph", "No path is known", doubt);
    const advice = view.reasons.includes("hops")
      ? "Look for a path from each to something between them."
      : "Under Options, narrower filters, fewer relations or one direction let it reach further.";
    return empty("graph", "No path within the search’s bounds", `${doubt} ${advice}`);
  }
  if (asked.end) {
    return empty(
      "graph",
      "No path joins the two",
      "Allow both directions and all relations under Options, or widen the filters.",
    );
  }
  const advice = "Add sources, or widen the scope and the filters under Options.";
  return empty("graph", asked.start.length ? "Nothing to draw" : "Nothing is in this view of the graph", advice);
}

export function explainBound(reason) {
  const known = {
    hops: "the two are further apart than a search goes",
    graph_matches_limit: "a name stands for more vertices than were tried",
    graph_vertices_limit: "the search stopped at its limit of vertices",
    graph_edges_limit: "the search stopped at its limit of edges",
  };
  return known[reason] ?? explainUnresolved(reason) ?? words(reason);
}

/** Undefined for any other reason. */
export function explainUnresolved(reason) {
  const [, number] = /^unresolved_references: (\d+)$/.exec(reason) ?? [];
  return number && `${count(Number(number), "reference")} in the code could not be followed`;
}

function unknownNames(fields, suggestions, onName) {
  const endOf = (field) => (field === "end" ? "end" : "start");
  const offers = fields
    .filter((field) => suggestions[field]?.length)
    .map((field) =>
      h(
        "div.row",
        { role: "group", "aria-label": `Names for the ${endOf(field)}` },
        h("span.soft", `For the ${endOf(field)}, did you mean`),
        suggestions[field].map((name) => button(name, () => onName(endOf(field), name), { kind: "small lead" })),
      ),
    );
  const advice =
    "Try a name that the sources use, a source’s ID, a path or a symbol. Leave both empty for an overview.";
  return empty("graph", `Nothing matches the ${fields.map(endOf).join(" or the ")}`, advice, ...offers);
}
