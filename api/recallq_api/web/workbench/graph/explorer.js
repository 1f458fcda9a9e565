/** One exploration: its drawing, which grows as vertices are expanded, and the details beside it. */

import { download } from "../../common/clipboard.js";
import { button, whileBusy } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { count } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { inspectEvidence } from "../evidence.js";
import { explainBound, explainUnresolved } from "./absence.js";
import { pathList, relationFilter, vertexDetails } from "./details.js";
import { drawing } from "./drawing.js";
import { MAX_VERTICES, Scene } from "./scene.js";

/**
 * `view` is the first one, and `expansions` are any that followed it. The `host` gives `signal`, `around(id, after)`
 * and `graphml()`, which fetch, and `pathFrom` and `pathTo`.
 */
export function explorer(brain, [view, ...expansions], host) {
  const scene = new Scene(view);
  const picture = drawing(scene, {
    onSelect: select,
    onOpen,
    onExpand: (id) => whileBusy(picture.element, () => expand(id)),
  });
  const inspect = (vertex) => inspectEvidence(brain, vertex.source, host.signal);
  /** For each vertex that has been expanded, the last page of its neighbours. */
  const pages = new Map();
  const actions = { ...host, select, expand, inspect, hasMore: (id) => Boolean(pages.get(id)?.next) };
  const chosen = h("section.stack.tight", { "aria-label": "Selected vertex", tabindex: -1, onkeydown });
  const relations = h("div");
  const size = h("h2", { role: "status" });
  const bounds = h("div.row.padded.bounds");

  function describe(takeFocus = chosen.contains(document.activeElement)) {
    fill(chosen, vertexDetails(scene, actions));
    if (takeFocus) (chosen.querySelector(".primary") ?? chosen).focus();
  }

  function select(id) {
    const isDrawn = !id || picture.has(id);
    scene.selected = id;
    scene.setAside.delete(id);
    if (!isDrawn) return redraw();
    picture.highlight();
    describe();
  }

  /** By keyboard, choosing a vertex goes on to its Expand button, and Escape comes back. */
  function onOpen(id) {
    select(id);
    describe(true);
  }

  function onkeydown({ key }) {
    if (key === "Escape") picture.focus(scene.selected);
  }

  function redraw() {
    picture.draw();
    const { vertices, edges } = scene.shown;
    size.textContent = `${count(vertices.length, "vertex", "vertices")} and ${count(edges.length, "edge")} of the ${view.kind} graph`;
    const unresolved = view.reasons.map(explainUnresolved).filter(Boolean);
    const remarks = [
      unresolved.length > 0 && `Edges may be missing: ${unresolved[0]}.`,
      scene.setAside.size > 0 && "More was fetched than can be read in this frame.",
      scene.full && `The drawing holds at most ${MAX_VERTICES} vertices.`,
      view.partial &&
        view.reasons.length > unresolved.length &&
        (scene.paths.length
          ? `A shorter path may exist: ${view.reasons.map(explainBound).join(", and ")}.`
          : "The graph goes on: expand a vertex to see more around it."),
    ].filter(Boolean);
    const rest = scene.setAside.size > 0 && button("Draw the rest", drawRest, { kind: "small" });
    fill(bounds, h("span.grow.soft.small.cause-text", remarks.join(" ")), rest).hidden = !remarks.length;
    describe();
  }

  function grow() {
    fill(relations, relationFilter(scene, redraw));
    redraw();
    picture.fit();
  }

  function drawRest() {
    scene.setAside.clear();
    grow();
  }

  function addPage(page) {
    pages.set(page.start[0], page);
    scene.add(page);
  }

  /** Reads pages of the vertex's neighbours until one brings something new, or there are no more. */
  async function expand(id) {
    const drawn = () => scene.shown.vertices.length + scene.shown.edges.length;
    const before = drawn();
    let page = pages.get(id);
    while (drawn() === before && !scene.full && (!page || page.next)) {
      page = await host.around(id, page?.next);
      addPage(page);
    }
    if (drawn() > before || scene.full) return grow();
    describe();
    if (page.partial)
      toast(`No more neighbours can be read: ${page.reasons.map(explainBound).join(", and ")}.`, "warn");
    else toast("All its neighbours are already drawn.");
  }

  function start() {
    picture.trimToFrame();
    expansions.forEach(addPage);
    grow();
  }

  const save = async () => download(`${brain.name}.graphml`, await host.graphml(), "application/graphml+xml");
  const side = h("aside.stack.padded", chosen, pathList(scene, actions), relations);
  const header = h(
    "header",
    size,
    button("Download GraphML", save, { kind: "quiet small", icon: "download", title: "The view as first fetched" }),
  );
  return { element: h("section.card", header, h("div.explorer", picture.element, side), bounds), start };
}
