/** The workers, and their heartbeats. */

import { get } from "../common/api.js";
import { h } from "../common/dom.js";
import { bytes, duration, number } from "../common/format.js";
import { badge, card, empty, meter } from "../common/widgets.js";
import { action, liveTable, liveView } from "./live.js";
import { morph } from "./morph.js";

const STATES = {
  serving: ["good", "It takes tasks"],
  draining: ["warn", "It is finishing its tasks, and takes no more"],
  drained: ["neutral", "It has no task, and takes none: it is safe to stop"],
  connecting: ["info", "It is waiting for Redis or PostgreSQL"],
  stopping: ["warn", "It is finishing its tasks, and will then exit"],
  silent: ["bad", "Its heartbeat has stopped. It is forgotten after five minutes"],
};

export function workers({ signal }) {
  const list = h("div");
  const none = () => empty("server", "No workers", "Start one with `recallq worker`.");
  const draw = (fleet) =>
    morph(list, fleet.workers.length ? liveTable("Workers", columns(fleet), fleet.workers, (worker) => worker.name) : none());
  const description = "Workers hold nothing that is not in PostgreSQL, so any of them can be stopped or added.";
  return liveView({ title: "Workers", description, load: () => get("/v1/fleet", { signal }), draw, signal }, card({}, list)).element;
}

function columns({ at }) {
  const since = (moment) => Math.max(new Date(at) - new Date(moment), 0);
  return [
    { title: "Worker", cell: identity },
    { title: "State", cell: ({ state }) => badge(state, ...(STATES[state] ?? [])) },
    { title: "Busy", cell: load },
    { title: "Tasks", class: "number", cell: (worker) => number(worker.tasks) },
    { title: "Memory", class: "number", cell: (worker) => bytes(worker.memory_bytes) },
    { title: "Up", class: "number", cell: (worker) => duration(new Date(worker.heartbeat_at) - new Date(worker.started_at)) },
    { title: "Heartbeat", class: "number", cell: (worker) => `${number(since(worker.heartbeat_at) / 1000)} s ago` },
    { class: "actions", cell: buttons },
  ];
}

function identity({ name, queues, version }) {
  return [h("b.worker-name", name), h("div.soft.small", `${queues.join(", ")} · ${version}`)];
}

function load({ name, busy, concurrency }) {
  const bar = meter(`Busy threads of ${name}`, busy, concurrency, busy >= concurrency ? "warn" : "accent");
  return h("div.gauge", bar, h("span.number", `${busy} / ${concurrency}`));
}

function buttons({ name, state, concurrency }) {
  if (!["serving", "draining", "drained"].includes(state)) return null;
  return [
    action("Concurrency", "concurrency", name, { value: concurrency, icon: "sliders" }),
    state === "serving" ? action("Drain", "drain", name, { icon: "pause" }) : action("Resume", "undrain", name, { icon: "play" }),
  ];
}
