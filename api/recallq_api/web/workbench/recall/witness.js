/** How the graph came to an item: its anchor, and each edge from there. */

import { h } from "../../common/dom.js";
import { shorten, words } from "../../common/format.js";
import { FAMILIES, familyLook } from "../families.js";

/** The evidence of code's edges: the file and line, then the name that led to another repository, if any did. */
const PLACE_IN_CODE = /^(?:\S*\/)?([^\s/]+:\d+)(?: |$)/;
const CLAIM_ID = /^c_[a-z2-7]+$/;

export function witnessDrawing({ id, witness }, names, titles) {
  function stop(vertex, role) {
    const known = names.get(vertex.id);
    const name = known?.name ?? vertex.symbol ?? titles?.get(vertex.source) ?? vertex.source.replace(CLAIM_ID, "Claim");
    return h(
      "li.stop",
      { title: name },
      h("small", role),
      h("span", known && h("span.rank", known.rank), h("bdi", shorten(name, 40))),
    );
  }

  const steps = witness.path.map((edge) => [step(edge), edge.to ? stop(edge.to, "via") : stop({ id }, "this item")]);
  return h(
    "figure.witness",
    h(
      "figcaption",
      h("strong", "How the graph found it"),
      h("span.soft", "This explains the discovery. It is not evidence."),
    ),
    h("ol.plain", stop(witness.anchor, "anchor"), steps),
  );
}

function step({ relation, family, direction, evidence }) {
  const [, place] = (family === "structural" && PLACE_IN_CODE.exec(evidence)) || [];
  const cited = place
    ? h("span.soft.site", { title: evidence }, `at ${place}`)
    : h("q", { title: evidence }, shorten(evidence, 48));
  return h(
    "li.step",
    { ...familyLook(family), "data-direction": direction, title: FAMILIES[family]?.meaning },
    h("span", words(relation), " ", cited),
    h("span.arrow", h("span.unseen", direction === "in" ? "incoming" : "outgoing")),
    h("small", family),
  );
}
