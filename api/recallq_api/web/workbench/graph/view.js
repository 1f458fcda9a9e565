/** The graph view: look around a name, or find the paths between two. */

import { get, isAbort, path, resultOf } from "../../common/api.js";
import { button, form } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { failure } from "../../common/failures.js";
import { icon } from "../../common/icons.js";
import { card, empty, loading, notice, pageHeader } from "../../common/widgets.js";
import { Draft } from "../draft.js";
import {
  filterGroups,
  filterObjections,
  filterSummary,
  filtersOf,
  graphChoice,
  walkGroup,
  walkObjections,
  walkOf,
  walkSummary,
} from "../filters.js";
import { clearedState, expireAt, guard, outdatedNotice, reasonOfLoss, watch } from "../freshness.js";
import { optionsPanel } from "../panel.js";
import { unknownScopeNotices, usersLeftOutNotice } from "../scope.js";
import { nothingToDraw } from "./absence.js";
import { explorer } from "./explorer.js";
import { vertexField } from "./field.js";
import { graphStatus } from "./status.js";
import { keepWork, keptWork } from "./work.js";

/** More than fit on a screen, so that an overview can keep those that are best connected. */
const FIRST_VERTICES = { overview: 120, around: 60 };
const VERTICES_PER_EXPANSION = 25;
/** A view names no time of expiry, so it is kept as long as a recall's job is. */
const LIFE_MS = 15 * 60_000;

export const graphView = { name: "graph", title: "Graph", icon: "graph", render };

async function render(brain, { params, signal }) {
  const work = keptWork(brain);
  const link = params.get("start");
  const draft = new Draft(work.options);
  const from = vertexField("Start", "A name, speaker, title, file or symbol", suggest);
  const to = vertexField("End", "Find a path to… (optional)", suggest);
  const panel = optionsPanel();
  const remarks = h("div.stack.tight.remarks");
  const stage = h("div", card({}, empty("graph", "Nothing is drawn yet", "Settle the options above, and draw.")));
  const again = () => button("Draw again", draw, { icon: "refresh" });
  const objections = () => [...walkObjections(draft), ...filterObjections(draft, brain)];
  const showOptions = () => panel.show(walkGroup(draft), filterGroups(draft, brain));
  let shown = null;

  function review() {
    panel.summarise([...walkSummary(draft), ...filterSummary(draft)]);
    panel.object(objections());
    return !objections().length;
  }

  function keep(drawing) {
    keepWork(brain, Object.assign(work, { options: draft.values, drawing }));
  }

  async function suggest(text, life) {
    if (objections().length) return [];
    const asked = { ...filtersOf(draft), kind: walkOf(draft).kind, text };
    return (await brain.run(brain.url`/graphs/names`, asked, { signal: AbortSignal.any([signal, life]) })).vertices;
  }

  /** Ends what is shown. Gives the signal that ends what takes its place. */
  function replace(content) {
    shown?.abort();
    shown = new AbortController();
    fill(remarks);
    fill(stage, content);
    return AbortSignal.any([signal, shown.signal]);
  }

  function clear(reason) {
    keep(null);
    if (shown) replace(card({}, clearedState("drawing", reason, again())));
    shown = null;
  }

  /** What the form asks at this moment. The person may go on typing, so what is shown never reads the form again. */
  function request([start, end] = [from.value(), to.value()]) {
    const { hops, ...walk } = { ...filtersOf(draft), ...walkOf(draft) };
    if (end) return { url: brain.url`/graphs/paths`, walk, asked: { ...walk, start, end } };
    const around = start
      ? { start: [start], max_vertices: FIRST_VERTICES.around }
      : { start: [], max_vertices: FIRST_VERTICES.overview };
    return { url: brain.url`/graphs/views`, walk, asked: { ...walk, hops, ...around } };
  }

  /** Gives a view, and notes its job in the drawing's record. */
  async function fetchView(url, body, drawing, life) {
    let id = null;
    const view = await brain.run(url, body, { signal: life, onProgress: (job) => (id = job.id) });
    drawing.jobs.push(id);
    return view;
  }

  async function draw() {
    if (!review()) return panel.expand(true);
    if (to.value() && !from.value()) return panel.object(["A path needs a start too."]);
    panel.expand(false);
    const [sent, typed] = [request(), [from.typed(), to.typed()]];
    work.typed = typed;
    keep(null);
    const life = replace(card({}, loading("Walking the graph")));
    const { url, walk, asked } = sent;
    try {
      const { epoch, created_at } = await brain.refresh(life);
      const drawing = { since: { epoch, created_at }, expiresAt: Date.now() + LIFE_MS, jobs: [] };
      const view = await fetchView(url, asked, drawing, life);
      const linked = link && from.value() === link && view.vertices.find(({ id }) => id === view.start[0]);
      if (linked) from.pick(linked);
      show([view], sent, drawing, life);
      remarks.append(...(await unknownScopeNotices(brain, walk.scope, life).catch(() => [])).filter(Boolean));
    } catch (error) {
      if (!isAbort(error)) replace(failure({ message: error.message }, { actions: again() }));
    }
  }

  /** Reads the jobs of an earlier drawing again. Nothing is walked anew, unless those are gone. */
  async function restore(drawing) {
    const life = replace(card({}, loading()));
    try {
      const read = async (id) => resultOf(await get(path`/v1/jobs/${id}`, { signal: life }));
      const views = await Promise.all(drawing.jobs.map(read));
      const picked = endsOf(views[0]);
      const names = work.typed.map((typed, at) => typed ?? picked[at]?.id);
      if (names.includes(undefined)) return clear("expired");
      [from, to].forEach((end, at) => work.typed[at] === null && !end.value() && end.pick(picked[at]));
      show(views, request(names), drawing, life);
    } catch (error) {
      if (isAbort(error)) return;
      if (!reasonOfLoss(error)) replace(failure(error, { actions: button("Try again", () => restore(drawing)) }));
      else if (work.typed.includes(null)) clear(reasonOfLoss(error));
      else draw();
    }
  }

  /** `views` are the first one, and those of each expansion. The first answers the request that follows. */
  function show(views, { url, walk, asked }, drawing, life) {
    const [view] = views;
    const isEmpty = asked.end ? !view.paths.length : !view.vertices.length;
    const host = {
      signal: life,
      async around(id, after) {
        const body = { ...walk, start: [id], hops: 1, max_vertices: VERTICES_PER_EXPANSION, after };
        return fetchView(brain.url`/graphs/views`, body, drawing, life).finally(() => life.aborted || keep(drawing));
      },
      graphml: async () => (await brain.run(url, { ...asked, graphml: true }, { signal: life })).graphml,
      pathFrom: (vertex) => setEnd(from, to, vertex),
      pathTo: (vertex) => setEnd(to, from, vertex),
    };
    const { element, start } = isEmpty
      ? { element: card({}, nothingToDraw(view, asked, useName)) }
      : explorer(brain, views, host);
    fill(stage, element);
    if (view.users_left_out) remarks.append(usersLeftOutNotice("Draw", [draft], drawWithNewOptions));
    start?.();
    keep(drawing);
    const outdated = outdatedNotice("Draw again", draw);
    const graph = graphChoice(view.kind, walk, brain);
    guard(brain, drawing.since, {
      element,
      signal: life,
      graph,
      onClear: clear,
      onOutdated: () => outdated.isConnected || remarks.append(outdated),
    });
    expireAt(drawing.expiresAt, life, () => clear("expired"));
  }

  function drawWithNewOptions() {
    showOptions();
    return draw();
  }

  function setEnd(end, other, vertex) {
    end.pick(vertex);
    return other.value() ? draw() : other.focus();
  }

  function useName(end, name) {
    (end === "end" ? to : from).set(name, name);
    return draw();
  }

  // A picked or suggested name is stored text too, and outlasts the drawing that it came from.
  const forgetNames = () => [from, to].forEach((end) => end.forget());
  watch(brain, await brain.refresh(signal), { signal, onErasure: forgetNames, onRefused: forgetNames });
  draft.onChange = () => {
    review();
    clear("settings");
  };
  showOptions();
  const submit = button("Draw", null, { kind: "primary" });
  const entry = form(
    draw,
    h("div.question.ends", icon("graph"), from.element, icon("right"), to.element, submit),
    panel.element,
  );
  entry.noValidate = true;

  const isStrayLink = link && link !== work.link;
  work.link = link ?? work.link;
  const [start, end] = (!isStrayLink && work.typed) || [];
  from.set(start ?? "");
  to.set(end ?? "");
  if (work.drawing && !isStrayLink) {
    review();
    restore(work.drawing);
  } else {
    if (link && !start) from.set("The linked item", link);
    draw();
  }
  const stray = isStrayLink && notice("info", "A link brings no scope or filters with it. Set them under Options.");
  return [pageHeader("Graph"), card({}, entry), stray, remarks, stage, graphStatus(brain, signal)];
}

/** The vertices that a view's start and end named. Without a path, its vertices are just those of the two. */
function endsOf({ start, vertices, paths = [], reasons }) {
  const end = reasons.includes("not_found: end") ? null : (paths[0]?.vertices.at(-1) ?? vertices.at(-1)?.id);
  return [start[0], end].map((id) => vertices.find((vertex) => vertex.id === id));
}
