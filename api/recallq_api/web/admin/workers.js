/** The workers, and their heartbeats. */

import { h } from "../common/dom.js";
import { bytes, duration, number } from "../common/format.js";
import { pagedTable } from "../common/tables.js";
import { badge, card, empty, meter } from "../common/widgets.js";
import { changeConcurrency, drainWorker, resumeWorker } from "./actions.js";
import { actionButton, liveView } from "./live.js";

const STATES = {
  serving: ["good", "It takes tasks"],
  draining: ["warn", "It is finishing its tasks, and takes no more"],
  drained: ["neutral", "It has no task, and takes none: it is safe to stop"],
  connecting: ["info", "It is waiting for Redis or PostgreSQL, or the database has another protocol number"],
  stopping: ["warn", "It is finishing its tasks, and will then exit"],
  silent: ["bad", "Its heartbeat has stopped. It is forgotten after five minutes"],
};

const COLUMNS = [
  { title: "Worker", cell: identity },
  { title: "State", cell: ({ state }) => badge(state, ...(STATES[state] ?? [])) },
  { title: "Busy", cell: load },
  { title: "Tasks", class: "number", cell: (worker) => number(worker.tasks) },
  { title: "Memory", class: "number", cell: (worker) => bytes(worker.memory_bytes) },
  {
    title: "Up",
    class: "number",
    cell: (worker) => duration(new Date(worker.heartbeat_at) - new Date(worker.started_at)),
  },
  { title: "Heartbeat", class: "number", cell: (worker) => `${number(worker.silentMs / 1000)} s ago` },
  { class: "actions", cell: buttons },
];

export function workers({ signal }) {
  async function readWorkers() {
    const fleet = await view.read((get) => get("/v1/fleet"));
    const silentMs = (worker) => Math.max(new Date(fleet.at) - new Date(worker.heartbeat_at), 0);
    return { items: fleet.workers.map((worker) => ({ ...worker, silentMs: silentMs(worker) })) };
  }

  const description = "Workers hold nothing that is not in PostgreSQL, so any of them can be stopped or added.";
  const view = liveView({ title: "Workers", description, update: () => list.refresh(), signal });
  const list = pagedTable({
    label: "Workers",
    columns: COLUMNS,
    load: readWorkers,
    whenEmpty: () => empty("server", "No workers", "Start one with `recallq worker`."),
    onError: view.onError,
    onHold: view.onHold,
  });
  return view.start(card({}, list.element));
}

function identity({ name, queues, version, protocol }) {
  return [h("b.worker-name", name), h("div.soft.small", `${queues.join(", ")} · ${version} · protocol ${protocol}`)];
}

function load({ name, busy, concurrency }) {
  const bar = meter(`Busy threads of ${name}`, busy, concurrency, busy >= concurrency ? "warn" : "accent");
  return h("div.gauge", bar, h("span.number", `${busy} / ${concurrency}`));
}

function buttons(worker) {
  if (!["serving", "draining", "drained"].includes(worker.state)) return null;
  const offer = (label, change, icon) => actionButton(label, () => change(worker), { about: worker.name, icon });
  return [
    offer("Concurrency", changeConcurrency, "sliders"),
    worker.state === "serving" ? offer("Drain", drainWorker, "pause") : offer("Resume", resumeWorker, "play"),
  ];
}
