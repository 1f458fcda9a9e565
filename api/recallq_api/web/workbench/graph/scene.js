/** The part of a graph that has been fetched so far, and what of it is chosen or hidden. */

export const MAX_VERTICES = 500;
const MAX_EDGES = 2000;
/** A passage that starts this early follows only its source's front matter and title. */
const FIRST_PASSAGE_BYTES = 200;

export const edgeKey = ({ start, end, relation }) => JSON.stringify([start, end, relation]);

/** What people know a vertex by. A passage goes by its source's title, since many begin alike. */
export function labelOf({ kind, label, source }) {
  if (kind !== "fragment" || !(source.title || source.heading)) return label;
  const heading = source.heading?.split(" > ").at(-1);
  const place =
    heading !== source.title &&
    (heading ?? source.speaker ?? (source.bytes[0] > FIRST_PASSAGE_BYTES && `line ${source.lines[0]}`));
  return [source.title, place].filter(Boolean).join(" · ");
}

export class Scene {
  vertices = new Map();
  edges = new Map();
  hiddenRelations = new Set();
  /** Vertices that were fetched, and are not drawn for want of room. */
  setAside = new Set();
  selected = null;
  /** Whether something was left out to keep within the bounds. */
  full = false;

  constructor(view) {
    this.starts = new Set(view.start);
    this.paths = view.paths ?? [];
    this.add(view);
  }

  add({ vertices, edges, paths = [] }) {
    for (const vertex of vertices) {
      this.#keep(this.vertices, vertex.id, vertex, MAX_VERTICES);
      this.setAside.delete(vertex.id);
    }
    for (const edge of [...edges, ...paths.flatMap((path) => path.edges)]) {
      if (this.vertices.has(edge.start) && this.vertices.has(edge.end))
        this.#keep(this.edges, edgeKey(edge), edge, MAX_EDGES);
    }
  }

  /** Sets a few of the least telling vertices aside. Gives false if none can be spared. */
  makeRoom() {
    const { vertices, edges } = this.shown;
    const degrees = Map.groupBy(
      edges.flatMap((edge) => [edge.start, edge.end]),
      (id) => id,
    );
    const degree = (id) => degrees.get(id)?.length ?? 0;
    const needed = new Set(this.paths[0]?.vertices ?? this.starts);
    // The service lists the nearest first. An overview has no centre, so there the best connected stay.
    const spare = vertices
      .map(({ id }) => id)
      .filter((id) => !needed.has(id))
      .reverse();
    if (!this.starts.size) spare.sort((a, b) => degree(a) - degree(b));
    const lastPath = this.paths.findLast((path) => path.vertices.some((id) => spare.includes(id)));
    const going = lastPath
      ? spare.filter((id) => lastPath.vertices.includes(id))
      : spare.slice(0, Math.ceil(vertices.length / 16));
    if (vertices.length <= 2) return false;
    for (const id of going) this.setAside.add(id);
    return going.length > 0;
  }

  #keep(kept, key, value, most) {
    if (kept.has(key)) return;
    if (kept.size < most) kept.set(key, value);
    else this.full = true;
  }

  /** The `vertices` and `edges` to draw. */
  get shown() {
    const all = [...this.edges.values()];
    const at = Map.groupBy(
      all.flatMap((edge) => [
        [edge.start, edge],
        [edge.end, edge],
      ]),
      ([id]) => id,
    );
    const chosen = new Set([...this.starts, ...(this.paths[0]?.vertices ?? []), this.selected]);
    const isDrawable = (id) => chosen.has(id) || !(this.setAside.has(id) || this.#repeatsItsPassage(id, at.get(id)));
    const edges = all.filter(
      (edge) => !this.hiddenRelations.has(edge.relation) && isDrawable(edge.start) && isDrawable(edge.end),
    );
    const linked = new Set(edges.flatMap((edge) => [edge.start, edge.end]));
    // A vertex goes with the last of its relations that is shown, unless it was chosen.
    const isUnfiltered = (id) => !at.get(id)?.some(([, edge]) => this.hiddenRelations.has(edge.relation));
    const stays = ({ id }) => linked.has(id) || chosen.has(id) || (isDrawable(id) && isUnfiltered(id));
    return { vertices: [...this.vertices.values()].filter(stays), edges };
  }

  /** A source or a title whose one edge is to a passage of that title. The passage's box stands for both. */
  #repeatsItsPassage(id, ends = []) {
    const { kind, label } = this.vertices.get(id);
    if (ends.length !== 1 || (kind !== "source" && kind !== "entity")) return false;
    const [[, edge]] = ends;
    return this.vertices.get(edge.start).source?.title === label;
  }

  /** With those to vertices that are not drawn. */
  edgesAt(id) {
    return [...this.edges.values()].filter(
      (edge) => (edge.start === id || edge.end === id) && !this.hiddenRelations.has(edge.relation),
    );
  }

  /** Each relation with its family and its number of edges, the commonest first. */
  get relations() {
    const groups = Map.groupBy(this.edges.values(), (edge) => edge.relation);
    return Array.from(groups, ([name, edges]) => ({ name, family: edges[0].family, edges: edges.length })).sort(
      (a, b) => b.edges - a.edges,
    );
  }
}
