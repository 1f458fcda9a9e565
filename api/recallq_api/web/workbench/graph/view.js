/** The graph view: look around a name, or find the paths between two. */

import { isAbort } from "../../common/api.js";
import { button, form, input } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { shorten } from "../../common/format.js";
import { icon } from "../../common/icons.js";
import { card, empty, loading, pageHeader } from "../../common/widgets.js";
import { Draft } from "../draft.js";
import {
  filterGroups,
  filterObjections,
  filterSummary,
  filtersOf,
  graphChoice,
  USUAL_WALK,
  walkGroup,
  walkObjections,
  walkOf,
  walkSummary,
} from "../filters.js";
import { clearedState, expireAt, guard, outdatedNotice } from "../freshness.js";
import { optionsPanel } from "../panel.js";
import { explorer } from "./explorer.js";
import { graphStatus } from "./status.js";

/** As many as stay readable when the drawing is fitted to a laptop's screen. */
const FIRST_VERTICES = 40;
const VERTICES_PER_EXPANSION = 25;
/** A view names no time of expiry, so it is kept as long as a recall's job is. */
const LIFE_MS = 15 * 60_000;

export const graphView = { name: "graph", title: "Graph", icon: "graph", render };

function render(brain, { params, signal }) {
  const draft = (brain.drafts.graph ??= new Draft(USUAL_WALK));
  const from = vertexField("Start", "A name, source, file or symbol", params.get("start"));
  const to = vertexField("End", "Find a path to… (optional)");
  const panel = optionsPanel();
  const outdated = h("div", { hidden: true });
  const stage = h("div", card({}, empty("graph", "Nothing is drawn yet", "Settle the options above, and draw.")));
  const again = () => button("Draw again", draw, { icon: "refresh" });
  let shown = null;

  function review() {
    const objections = [...walkObjections(draft), ...filterObjections(draft, brain)];
    panel.summarise([...walkSummary(draft), ...filterSummary(draft)]);
    panel.object(objections);
    return !objections.length;
  }

  function replace(content) {
    shown?.abort();
    shown = null;
    outdated.hidden = true;
    fill(stage, card({}, content));
  }

  function clear(reason) {
    if (!shown) return;
    replace(clearedState("drawing", reason, again()));
    // The label of a picked vertex is stored text too.
    if (reason === "erased" || reason === "access") for (const end of [from, to]) end.forget();
  }

  async function draw() {
    if (!review()) return panel.expand(true);
    if (to.value() && !from.value()) return panel.object(["A path needs a start too."]);
    panel.expand(false);
    replace(loading("Walking the graph"));
    shown = new AbortController();
    const life = AbortSignal.any([signal, shown.signal]);
    const { hops, ...walk } = { ...filtersOf(draft), ...walkOf(draft) };
    const [url, asked] = to.value()
      ? [brain.url`/graphs/paths`, { ...walk, start: from.value(), end: to.value() }]
      : [
          brain.url`/graphs/views`,
          { ...walk, hops, start: from.value() ? [from.value()] : [], max_vertices: FIRST_VERTICES },
        ];
    const fetchView = (at, body) => brain.run(at, body, { signal: life });
    try {
      const since = await brain.refresh(life);
      const view = await fetchView(url, asked);
      if (asked.end ? !view.paths.length : !view.vertices.length) return replace(nothingToDraw(view, asked));
      const { element, start } = explorer(brain, view, {
        signal: life,
        around: (id) =>
          fetchView(brain.url`/graphs/views`, { ...walk, start: [id], hops: 1, max_vertices: VERTICES_PER_EXPANSION }),
        graphml: async () => (await fetchView(url, { ...asked, graphml: true })).graphml,
        pathFrom: (vertex) => setEnd(from, to, vertex),
        pathTo: (vertex) => setEnd(to, from, vertex),
      });
      fill(stage, element);
      start();
      from.name(view.vertices);
      const onOutdated = () => outdated.hidden && (fill(outdated, outdatedNotice("Draw again", draw)).hidden = false);
      guard(brain, since, {
        element,
        signal: life,
        graph: graphChoice(view.kind, walk, brain),
        onClear: clear,
        onOutdated,
      });
      expireAt(LIFE_MS, 0, life, () => clear("expired"));
    } catch (error) {
      if (!isAbort(error))
        replace(h("div", { role: "alert" }, empty("alert", "The graph could not be drawn", error.message, again())));
    }
  }

  function setEnd(end, other, vertex) {
    end.pick(vertex);
    return other.value() ? draw() : other.element.focus();
  }

  draft.onChange = () => {
    review();
    clear("settings");
  };
  panel.show(walkGroup(draft), filterGroups(draft, brain));
  const entry = form(
    draw,
    h(
      "div.question",
      icon("graph"),
      from.element,
      icon("right"),
      to.element,
      button("Draw", null, { kind: "primary" }),
    ),
    panel.element,
  );
  entry.noValidate = true;
  draw();
  return [pageHeader("Graph"), card({}, entry), outdated, stage, graphStatus(brain, signal)];
}

/** Takes a typed name, or a vertex, of which it shows the label and sends the ID. */
function vertexField(label, placeholder, initial) {
  const element = input(label, { "aria-label": label, placeholder, value: initial, oninput: () => (picked = null) });
  let picked = null;

  function pick(vertex) {
    picked = vertex.id;
    element.value = shorten(vertex.label, 80);
  }

  /** Shows a label in place of an ID that came from a link. */
  function name(vertices) {
    const linked = element.value === initial && vertices.find((vertex) => vertex.item === initial);
    if (linked) pick(linked);
  }

  function forget() {
    if (picked) [picked, element.value] = [null, ""];
  }

  return { element, pick, name, forget, value: () => picked ?? element.value.trim() };
}

function nothingToDraw({ reasons, partial }, { start, end }) {
  const unknown = reasons
    .filter((reason) => reason.startsWith("not_found"))
    .map((reason) => (reason.endsWith("end") ? "end" : "start"));
  if (unknown.length) {
    const advice =
      "Try a name that the sources use, a source’s ID, a path or a symbol. Leave both empty for an overview.";
    return empty("graph", `Nothing matches the ${unknown.join(" or the ")}`, advice);
  }
  if (end && partial)
    return empty(
      "graph",
      "No path within the search’s bounds",
      "Name fewer relations or one direction under Options, so that it reaches further.",
    );
  if (end)
    return empty(
      "graph",
      "No path joins the two",
      "Allow both directions and all relations under Options, or widen the filters.",
    );
  return empty(
    "graph",
    start.length ? "Nothing to draw" : "The graph is empty",
    "Add sources, or widen the scope and the filters under Options.",
  );
}
