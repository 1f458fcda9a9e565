/** What stands beside the drawing: the chosen vertex, the paths that were found, and the relations to show. */

import { button, checkbox, linkButton } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { count, number, shorten, words } from "../../common/format.js";
import { badge } from "../../common/widgets.js";
import { nameOf, placeOf } from "../attribution.js";
import { FAMILIES, familyLook } from "../families.js";
import { scopeBadges } from "../scope.js";
import { toneOfKind } from "./drawing.js";
import { labelOf } from "./scene.js";

const LISTED_EDGES = 40;

/** `actions` has `select`, `expand`, `hasMore`, `inspect`, `pathFrom` and `pathTo`. */
export function vertexDetails(scene, actions) {
  const vertex = scene.vertices.get(scene.selected);
  if (!vertex) {
    const kinds = new Set(scene.shown.vertices.map(({ kind }) => kind));
    const legend = Array.from(kinds, (kind) =>
      h("span.row.kind", h("span.dot", { "data-tone": toneOfKind(kind) }), words(kind)),
    );
    return [
      h("p.soft", "Select a vertex to see what it is and how it is linked. Double-click one to expand it."),
      h("div.row.small", legend),
    ];
  }
  const edges = scene.edgesAt(vertex.id);
  const small = (label, action, options) => button(label, () => action(vertex), { kind: "small", ...options });
  return [
    h(
      "div.row.spread",
      badge(words(vertex.kind), toneOfKind(vertex.kind)),
      small("Deselect", () => actions.select(null), { kind: "quiet small square", icon: "close" }),
    ),
    h("h2", { dir: "auto" }, vertex.kind === "fragment" ? nameOf(vertex.source) : vertex.label),
    vertex.source && h("p.soft.small", placeOf(vertex.source)),
    scopeBadges({ user_id: vertex.source?.user_id }),
    vertex.excerpt && h("blockquote.stored.small", { dir: "auto" }, vertex.excerpt),
    h(
      "div.row",
      small(actions.hasMore(vertex.id) ? "Expand further" : "Expand", ({ id }) => actions.expand(id), {
        kind: "primary small",
        icon: "plus",
      }),
      vertex.source && small("Inspect evidence", actions.inspect),
      small("Path from here", actions.pathFrom),
      small("Path to here", actions.pathTo),
    ),
    actions.hasMore(vertex.id) && h("p.soft.small", "It has more neighbours than have been fetched."),
    h(
      "ul.plain.links",
      edges.slice(0, LISTED_EDGES).map((edge) => link(scene, edge, vertex.id, actions)),
    ),
    edges.length > LISTED_EDGES && h("p.soft.small", `And ${count(edges.length - LISTED_EDGES, "more edge")}.`),
  ];
}

/** An edge as seen from one of its ends. */
function link(scene, edge, from, { select }) {
  const outgoing = edge.start === from;
  const other = scene.vertices.get(outgoing ? edge.end : edge.start);
  const relation = h(
    "span.relation",
    { ...familyLook(edge.family), title: `${edge.family}: ${edge.evidence}` },
    outgoing ? "→ " : "← ",
    edge.relation === "calls" && edge.family === "inferred" ? "possibly calls" : words(edge.relation),
  );
  return h(
    "li",
    relation,
    " ",
    linkButton(shorten(labelOf(other), 60), () => select(other.id)),
  );
}

export function pathList(scene, actions) {
  return scene.paths.map(({ vertices, edges }, at) => {
    const first = h(
      "li",
      linkButton(shorten(labelOf(scene.vertices.get(vertices[0])), 60), () => actions.select(vertices[0])),
    );
    const steps = edges.map((edge, step) => link(scene, edge, vertices[step], actions));
    return h(
      "section.stack.tight",
      h("h3", `Path ${at + 1}: ${count(edges.length, "hop")}`),
      h("ol.plain.links", first, steps),
    );
  });
}

export function relationFilter(scene, onChange) {
  const rows = scene.relations.map(({ name, family, edges }) => {
    function onchange({ target }) {
      if (target.checked) scene.hiddenRelations.delete(name);
      else scene.hiddenRelations.add(name);
      onChange();
    }

    const sample = h("span.sample", { ...familyLook(family), title: FAMILIES[family]?.meaning }, family);
    const box = checkbox("relation", words(name), { checked: !scene.hiddenRelations.has(name), onchange });
    return h("div.row.small", h("span.grow", box), sample, h("span.soft.number.tally", number(edges)));
  });
  return rows.length > 0 && h("fieldset", h("legend", "Relations shown"), rows);
}
