/** The state of each graph, and mending one. */

import { get } from "../../common/api.js";
import { button } from "../../common/controls.js";
import { confirmDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { failure } from "../../common/failures.js";
import { number } from "../../common/format.js";
import { morph } from "../../common/morph.js";
import { poll } from "../../common/polling.js";
import { table } from "../../common/tables.js";
import { toast } from "../../common/toasts.js";
import { badge, card, loading, prose, when } from "../../common/widgets.js";
import { shortId } from "../attribution.js";

const EVERY_MS = 4000;
const TONES = { ready: "good", building: "info", stale: "warn", missing: "bad", damaged: "bad" };

export function graphStatus(brain, signal) {
  const body = h("div", loading());

  async function load() {
    const graphs = await withEnvironments((await get(brain.url`/graphs`, { signal })).graphs);
    morph(
      body,
      table("Graphs", columns, graphs, ({ kind, name }) => `${kind} ${name}`),
    );
  }

  /** A combined graph is named by its manifest's ID, which people know by its environment. */
  async function withEnvironments(graphs) {
    if (!graphs.some(({ kind, name }) => kind === "combined" && name !== "head")) return graphs;
    const { items } = await get(brain.anyScope`/environments`, { signal });
    const environments = new Map(items.map(({ name, manifest }) => [manifest.id, name]));
    return graphs.map((graph) => ({ ...graph, environment: environments.get(graph.name) }));
  }

  function onError(error) {
    morph(body, h("div.padded", failure(error)));
  }

  async function maintain(url, graph, done) {
    const named = { repository: { repository: graph.name }, combined: { manifest: graph.name } }[graph.kind];
    const { graphs } = await brain.run(url, { kind: graph.kind, ...named }, { signal, onProgress: () => reload() });
    if (graphs.every((each) => each.usable)) toast(done);
    else toast("The graph is not usable. Its status says why.", "bad");
  }

  async function rebuild(graph) {
    const text = "A new generation is built from what is stored. The present one serves until it is ready.";
    const agreed = await confirmDialog({
      title: `Rebuild the ${graph.kind} graph of ${graph.environment ?? shortId(graph.name)}?`,
      text,
      verb: "Rebuild",
      danger: false,
      action() {},
    });
    if (agreed) await maintain(brain.url`/graphs/rebuilds`, graph, "The graph was rebuilt.");
  }

  const columns = [
    {
      title: "Graph",
      cell: ({ kind, name, environment }) => [h("strong", kind), " ", h("span.soft", environment ?? shortId(name))],
    },
    { title: "State", cell: (graph) => [badge(graph.state, TONES[graph.state]), remarks(graph)] },
    { title: "Generation", class: "number", cell: (graph) => number(graph.generation) },
    { title: "Verified", cell: (graph) => when(graph.verified_at) },
    brain.canAdminister && {
      class: "actions",
      cell: (graph) => [
        button("Verify", () => maintain(brain.url`/graphs/verifications`, graph, "The graph matches what is stored."), {
          kind: "quiet small",
        }),
        button("Rebuild", () => rebuild(graph), { kind: "small", icon: "refresh" }),
      ],
    },
  ];
  const reload = poll(EVERY_MS, load, { signal, onError });
  return card({ title: "Status" }, body);
}

function remarks({ detail, left_out }) {
  return [
    detail && h("p.soft.small", prose(detail)),
    left_out.length > 0 && h("p.soft.small", `Left out: ${left_out.join(", ")}`),
  ];
}
