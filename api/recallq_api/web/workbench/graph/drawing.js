/** A scene as SVG: a labelled box for each vertex, and an arrow for each edge. */

import { button } from "../../common/controls.js";
import { fill, h, svg } from "../../common/dom.js";
import { shorten, words } from "../../common/format.js";
import { familyLook } from "../families.js";
import { boundsOf, layOut } from "./layout.js";
import { viewport } from "./viewport.js";

const HEIGHT = 28;
const LABEL_LENGTH = 22;
/** With more edges than this, only those of the chosen vertex are named. */
const NAMED_EDGES = 14;
const READABLE_ZOOM = 0.7;
const KIND_TONES = { source: "accent", fragment: "neutral", entity: "warn", claim: "good", file: "info" };

export const toneOfKind = (kind) => KIND_TONES[kind] ?? "plum";

export function drawing(scene, { onSelect, onExpand }) {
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
    const text = shorten(vertex.label.replace(/\s+/g, " "), LABEL_LENGTH);
    return { text, width: ruler.measureText(text).width + 36, height: HEIGHT };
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
        "aria-label": `${vertex.label} (${vertex.kind})`,
        "data-tone": toneOfKind(vertex.kind),
        onclick: () => onSelect(vertex.id),
        ondblclick: () => onExpand(vertex.id),
        onfocus: () => camera.reveal(box),
        onkeydown(event) {
          if (event.key !== "Enter" && event.key !== " ") return;
          event.preventDefault();
          onSelect(vertex.id);
        },
      },
      svg("title", vertex.label),
      svg("rect", {
        x: left,
        y: -HEIGHT / 2,
        width: box.width,
        height: HEIGHT,
        rx: vertex.kind === "entity" ? HEIGHT / 2 : 6,
      }),
      svg("circle", { cx: left + 14, r: 4 }),
      svg("text", { x: left + 25 }, box.text),
    );
  }

  /** Places what is new, and draws what is not hidden. */
  function draw() {
    ruler.font = `500 13px ${getComputedStyle(document.body).fontFamily}`;
    for (const vertex of scene.vertices.values()) if (!boxes.has(vertex.id)) boxes.set(vertex.id, measure(vertex));
    const ends = (edge) => [boxes.get(edge.start), boxes.get(edge.end)];
    layOut([...boxes.values()], [...scene.edges.values()].map(ends));
    const edges = scene.shownEdges.filter((edge) => edge.start !== edge.end);
    drawn = {
      edges: new Map(edges.map((edge) => [edge, arrow(edge, ...ends(edge))])),
      vertices: new Map(scene.shownVertices.map((vertex) => [vertex.id, drawVertex(vertex)])),
    };
    fill(world, [...drawn.edges.values()], [...drawn.vertices.values()]);
    frame.classList.toggle("sparse", edges.length <= NAMED_EDGES);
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
    if (selected) camera.reveal(boxes.get(selected));
  }

  /** Shows as much as stays readable, around what the person is looking at. */
  function fit() {
    camera.fit(boxes.get(scene.selected ?? [...scene.starts][0]), READABLE_ZOOM);
  }

  return { element: h("div.drawing-frame", frame, tools), draw, highlight, fit };
}

function arrow(edge, from, to) {
  const [start, end] = [rim(from, to), rim(to, from)];
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return svg(
    "g.edge",
    familyLook(edge.family),
    svg("title", `${words(edge.relation)} (${edge.family}): ${edge.evidence}`),
    svg("line", { x1: start.x, y1: start.y, x2: end.x, y2: end.y }),
    svg("path", { d: "M0 0-8 3.5v-7z", transform: `translate(${end.x} ${end.y}) rotate(${degrees})` }),
    svg("text", { x: (start.x + end.x) / 2, y: (start.y + end.y) / 2 }, shorten(words(edge.relation), LABEL_LENGTH)),
  );
}

/** Where the line from a box's centre towards another leaves it. */
function rim(box, towards) {
  const [x, y] = [towards.x - box.x, towards.y - box.y];
  const share = Math.min((box.width / 2 + 2) / Math.abs(x), (box.height / 2 + 2) / Math.abs(y), 1);
  return { x: box.x + x * share, y: box.y + y * share };
}
