/** A scene as SVG: a labelled box for each vertex, and an arrow for each edge. */

import { button } from "../../common/controls.js";
import { fill, h, svg } from "../../common/dom.js";
import { shorten, words } from "../../common/format.js";
import { familyLook } from "../families.js";
import { boundsOf, layOut, layOutPaths } from "./layout.js";
import { labelOf } from "./scene.js";
import { viewport } from "./viewport.js";

const FONT_PX = 13;
const LINE = { height: 15, width: 132, most: 3 };
const RELATION_LENGTH = 22;
/** With more edges than this, only those of the chosen vertex are named. */
const NAMED_EDGES = 14;
/** The places along an edge that its name may take, the best first. */
const NAME_PLACES = [0.5, 0.65, 0.35, 0.8, 0.2];
/** The page never zooms out by itself past labels of 11 px. */
const READABLE_ZOOM = 11.05 / FONT_PX;
const KIND_TONES = { source: "accent", fragment: "neutral", entity: "warn", claim: "good", file: "info" };

export const toneOfKind = (kind) => KIND_TONES[kind] ?? "plum";

export function drawing(scene, { onSelect, onOpen, onExpand }) {
  const world = svg("g");
  const label = "The graph. Arrow keys pan, plus and minus zoom, and 0 fits it.";
  const frame = svg("svg.drawing", { tabindex: 0, role: "group", "aria-label": label }, world);
  const camera = viewport(frame, world);
  const tool = (name, action, icon) => button(name, action, { kind: "small square", icon });
  const tools = h(
    "div.drawing-tools",
    tool("Zoom in", camera.zoomIn, "plus"),
    tool("Zoom out", camera.zoomOut, "minus"),
    tool("Fit", () => camera.fit(), "fit"),
  );
  const ruler = h("canvas").getContext("2d");
  const boxes = new Map();
  let drawn = { vertices: new Map(), edges: new Map() };

  function measure(vertex) {
    const widthOf = (text) => ruler.measureText(text).width;
    const lines = wrapped(labelOf(vertex), widthOf);
    return { lines, width: Math.max(...lines.map(widthOf)) + 32, height: lines.length * LINE.height + 11 };
  }

  function drawVertex(vertex) {
    const box = boxes.get(vertex.id);
    const left = -box.width / 2;
    return svg(
      "g.vertex",
      {
        class: scene.starts.has(vertex.id) && "start",
        transform: `translate(${box.x} ${box.y})`,
        tabindex: 0,
        role: "button",
        "aria-label": `${labelOf(vertex)} (${vertex.kind})`,
        "data-tone": toneOfKind(vertex.kind),
        onclick: () => onSelect(vertex.id),
        ondblclick: () => onExpand(vertex.id),
        onfocus: () => camera.reveal(box),
        onkeydown(event) {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          onOpen(vertex.id);
        },
      },
      svg("title", labelOf(vertex)),
      svg("rect", {
        x: left,
        y: -box.height / 2,
        width: box.width,
        height: box.height,
        rx: vertex.kind === "entity" ? 13 : 6,
      }),
      svg("circle", { cx: left + 12, r: 4 }),
      box.lines.map((line, at) =>
        svg("text", { x: left + 22, y: (at - (box.lines.length - 1) / 2) * LINE.height }, line),
      ),
    );
  }

  const ends = (edge) => [boxes.get(edge.start), boxes.get(edge.end)];

  /** Gives a place to each shown vertex that has none. */
  function place() {
    const { vertices, edges } = scene.shown;
    ruler.font = `500 ${FONT_PX}px ${getComputedStyle(document.body).fontFamily}`;
    for (const vertex of vertices) if (!boxes.has(vertex.id)) boxes.set(vertex.id, measure(vertex));
    const placed = vertices.map(({ id }) => boxes.get(id));
    const room = camera.room(READABLE_ZOOM);
    const steps = scene.paths.map((path) => path.vertices.map((id) => boxes.get(id)));
    if (placed.every((box) => steps.flat().includes(box))) layOutPaths(steps, room);
    else layOut(placed, edges.map(ends), room);
    const { width, height } = boundsOf(placed);
    return { vertices, edges, fits: width <= room.width && height <= room.height };
  }

  /** Has the scene set vertices aside until the rest can be read, all in the frame. */
  function trimToFrame() {
    while (!place().fits && scene.makeRoom()) boxes.clear();
  }

  function draw() {
    const shown = place();
    const edges = shown.edges.filter((edge) => edge.start !== edge.end);
    drawn = {
      edges: new Map(edges.map((edge) => [edge, arrow(edge, ...ends(edge))])),
      vertices: new Map(shown.vertices.map((vertex) => [vertex.id, drawVertex(vertex)])),
    };
    fill(world, [...drawn.edges.values()], [...drawn.vertices.values()]);
    camera.bound(boundsOf(Array.from(drawn.vertices.keys(), (id) => boxes.get(id))));
    highlight();
  }

  /** Brings the chosen vertex and its neighbours forward. */
  function highlight() {
    const { selected } = scene;
    const near = new Set([selected, ...scene.edgesAt(selected).flatMap((edge) => [edge.start, edge.end])]);
    frame.classList.toggle("focused", Boolean(selected));
    for (const [id, element] of drawn.vertices) {
      element.classList.toggle("near", near.has(id));
      element.ariaPressed = String(id === selected);
    }
    for (const [edge, element] of drawn.edges)
      element.classList.toggle("near", edge.start === selected || edge.end === selected);
    nameEdges();
    if (selected) camera.reveal(boxes.get(selected));
  }

  /** Shows each name that has a free place on its edge. Any other shows when its edge is pointed at. */
  function nameEdges() {
    const taken = Array.from(drawn.vertices.keys(), (id) => boxes.get(id));
    const isNear = ([, element]) => element.classList.contains("near");
    for (const entry of [...drawn.edges].sort((one, other) => isNear(other) - isNear(one))) {
      const [edge, element] = entry;
      const name = element.querySelector("text");
      const [start, end] = rims(...ends(edge));
      const size = { width: ruler.measureText(name.textContent).width + 4, height: LINE.height + 2 };
      const along = (share) => ({ x: start.x + (end.x - start.x) * share, y: start.y + (end.y - start.y) * share });
      const places = NAME_PLACES.map((share) => ({ ...size, ...along(share) }));
      const isWanted = isNear(entry) || drawn.edges.size <= NAMED_EDGES;
      const free = isWanted && places.find((place) => !taken.some((box) => overlap(box, place)));
      if (free) taken.push(free);
      for (const axis of ["x", "y"]) name.setAttribute(axis, (free || places[0])[axis]);
      element.classList.toggle("labelled", Boolean(free));
    }
  }

  /** Shows as much as stays readable, around what the person is looking at. */
  function fit() {
    camera.fit(boxes.get(scene.selected ?? [...scene.starts][0]), READABLE_ZOOM);
  }

  const has = (id) => drawn.vertices.has(id);
  const focus = (id) => drawn.vertices.get(id)?.focus();
  return { element: h("div.drawing-frame", frame, tools), trimToFrame, draw, highlight, fit, has, focus };
}

/** A label in a few lines, broken after spaces and separators where it has any. */
function wrapped(label, widthOf) {
  const lines = [""];
  const pieces = shorten(label.replace(/\s+/g, " "), 200).split(/(?<=[ /_.])/);
  for (const piece of pieces.flatMap((each) => (widthOf(each) > LINE.width ? [...each] : [each]))) {
    if (lines.at(-1) && widthOf((lines.at(-1) + piece).trimEnd()) > LINE.width) lines.push("");
    lines[lines.length - 1] += piece;
  }
  const kept = lines.slice(0, LINE.most).map((line) => line.trimEnd());
  if (lines.length > LINE.most) kept[LINE.most - 1] += "…";
  return kept;
}

const overlap = (one, other) =>
  2 * Math.abs(one.x - other.x) < one.width + other.width && 2 * Math.abs(one.y - other.y) < one.height + other.height;
const rims = (from, to) => [rim(from, to), rim(to, from)];

function arrow(edge, from, to) {
  const [start, end] = rims(from, to);
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg(
    "g.edge",
    familyLook(edge.family),
    svg("title", `${words(edge.relation)} (${edge.family}): ${edge.evidence}`),
    svg("line", { x1: start.x, y1: start.y, x2: end.x, y2: end.y }),
    svg("path", { d: "M0 0-8 3.5v-7z", transform: `translate(${end.x} ${end.y}) rotate(${degrees})` }),
    svg("text", shorten(words(edge.relation), RELATION_LENGTH)),
  );
}

/** Where the line from a box's centre towards another leaves it. */
function rim(box, towards) {
  const [x, y] = [towards.x - box.x, towards.y - box.y];
  const share = Math.min((box.width / 2 + 2) / Math.abs(x), (box.height / 2 + 2) / Math.abs(y), 1);
  return { x: box.x + x * share, y: box.y + y * share };
}
