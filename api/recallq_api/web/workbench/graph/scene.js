/** The part of a graph that has been fetched so far, and what of it is chosen or hidden. */

export const MAX_VERTICES = 500;
const MAX_EDGES = 2000;

export const edgeKey = ({ start, end, relation }) => JSON.stringify([start, end, relation]);

export class Scene {
  vertices = new Map();
  edges = new Map();
  hiddenRelations = new Set();
  selected = null;
  /** Whether something was left out to keep within the bounds. */
  full = false;

  constructor(view) {
    this.starts = new Set(view.start);
    this.paths = view.paths ?? [];
    this.add(view);
  }

  /** Gives how many vertices and edges are new. */
  add({ vertices, edges, paths = [] }) {
    const before = this.vertices.size + this.edges.size;
    for (const vertex of vertices) this.#keep(this.vertices, vertex.id, vertex, MAX_VERTICES);
    for (const edge of [...edges, ...paths.flatMap((path) => path.edges)]) {
      if (this.vertices.has(edge.start) && this.vertices.has(edge.end))
        this.#keep(this.edges, edgeKey(edge), edge, MAX_EDGES);
    }
    return this.vertices.size + this.edges.size - before;
  }

  #keep(kept, key, value, most) {
    if (kept.has(key)) return;
    if (kept.size < most) kept.set(key, value);
    else this.full = true;
  }

  get shownEdges() {
    return [...this.edges.values()].filter((edge) => !this.hiddenRelations.has(edge.relation));
  }

  /** A vertex goes with its last edge, unless it is where the walk began. */
  get shownVertices() {
    const ends = (edges) => new Set(edges.flatMap((edge) => [edge.start, edge.end]));
    const [linked, stillLinked] = [ends([...this.edges.values()]), ends(this.shownEdges)];
    const stays = ({ id }) => stillLinked.has(id) || !linked.has(id) || this.starts.has(id) || id === this.selected;
    return [...this.vertices.values()].filter(stays);
  }

  edgesAt(id) {
    return this.shownEdges.filter((edge) => edge.start === id || edge.end === id);
  }

  /** Each relation with its family and its number of edges, the commonest first. */
  get relations() {
    const groups = Map.groupBy(this.edges.values(), (edge) => edge.relation);
    return Array.from(groups, ([name, edges]) => ({ name, family: edges[0].family, edges: edges.length })).sort(
      (a, b) => b.edges - a.edges,
    );
  }
}
