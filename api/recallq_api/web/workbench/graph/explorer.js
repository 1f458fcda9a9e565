/** One exploration: its drawing, which grows as vertices are expanded, and the details beside it. */

import { download } from "../../common/clipboard.js";
import { button, whileBusy } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { count } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { inspectEvidence } from "../evidence.js";
import { pathList, relationFilter, vertexDetails } from "./details.js";
import { drawing } from "./drawing.js";
import { MAX_VERTICES, Scene } from "./scene.js";

/** The `host` gives `signal`, `around(id)` and `graphml()`, which fetch, and `pathFrom` and `pathTo`. */
export function explorer(brain, view, host) {
  const scene = new Scene(view);
  const picture = drawing(scene, { onSelect: select, onExpand: (id) => whileBusy(picture.element, () => expand(id)) });
  const inspect = (vertex) => inspectEvidence(brain, vertex.source, host.signal);
  const actions = { ...host, select, expand, inspect };
  const chosen = h("section.stack.tight", { "aria-label": "Selected vertex", tabindex: -1 });
  const relations = h("div");
  const size = h("h2", { role: "status" });
  const bounds = h("p.padded.soft.small.bounds");

  function describe() {
    const hadFocus = chosen.contains(document.activeElement);
    fill(chosen, vertexDetails(scene, actions));
    if (hadFocus) chosen.focus();
  }

  function select(id) {
    scene.selected = id;
    picture.highlight();
    describe();
  }

  function redraw() {
    picture.draw();
    size.textContent = `${count(scene.shownVertices.length, "vertex", "vertices")} and ${count(scene.shownEdges.length, "edge")} of the ${view.kind} graph`;
    describe();
  }

  function grow({ partial }) {
    const advice = scene.full
      ? `The drawing holds at most ${MAX_VERTICES} vertices.`
      : "Expand a vertex to see more around it.";
    fill(bounds, `The graph goes on beyond what is drawn. ${advice}`).hidden = !partial && !scene.full;
    fill(relations, relationFilter(scene, redraw));
    redraw();
    picture.fit();
  }

  async function expand(id) {
    const around = await host.around(id);
    if (scene.add(around) || scene.full) grow(around);
    else toast("All its neighbours are already drawn.");
  }

  const save = async () => download(`${brain.name}.graphml`, await host.graphml(), "application/graphml+xml");
  const side = h("aside.stack.padded", chosen, pathList(scene, actions), relations);
  const header = h(
    "header",
    size,
    button("Download GraphML", save, { kind: "quiet small", icon: "download", title: "The view as first drawn" }),
  );
  return {
    element: h("section.card", header, h("div.explorer", picture.element, side), bounds),
    start: () => grow(view),
  };
}
