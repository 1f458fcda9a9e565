/** Each queue, with its read slots and who holds them. */

import { h } from "../common/dom.js";
import { duration, number } from "../common/format.js";
import { badge, card, meter } from "../common/widgets.js";
import { changeSlots, pauseQueue, resumeQueue, workersOf } from "./actions.js";
import { jobLink } from "./jobs.js";
import { actionButton, liveView } from "./live.js";
import { morph } from "../common/morph.js";
import { PHASES } from "./waterfall.js";

const PURPOSES = {
  lexical: "Exact and keyword search",
  semantic: "Embeds the query and searches the vectors",
  graph: "Walks on from the best matches",
  rerank: "Scores the best candidates again, for recalls that ask for it",
  merge: "Fuses the channels and packs the context",
  ingest: "Indexes writes, and does the brains' upkeep",
};
const LATE_SECONDS = 5;
const MOST_HOLDERS = 8;

export function queues({ signal }) {
  const cards = h("div.grid.queue-cards");
  const description =
    "Work that waits needs more workers. Work that wants a slot needs more slots, if the database can take it.";

  async function update() {
    const fleet = await view.read((get) => get("/v1/fleet"));
    morph(
      cards,
      fleet.queues.map((queue) => queueCard(queue, fleet.workers)),
    );
  }

  const view = liveView({ title: "Queues", description, update, signal });
  return view.start(cards);
}

export function queueState({ paused, workers }) {
  if (paused) return badge("paused", "warn");
  return workers ? badge("open", "good") : badge("no worker", "bad");
}

export function pauseButton(queue) {
  const [label, change, icon] = queue.paused ? ["Resume", resumeQueue, "play"] : ["Pause", pauseQueue, "pause"];
  return actionButton(label, () => change(queue), { about: queue.name, icon });
}

export function oldest({ oldest_seconds: seconds }) {
  return h("span", { class: seconds >= LATE_SECONDS && "late" }, duration(seconds && seconds * 1000));
}

export function slotMeter({ name, slots, slot_holders: holders, waiting_for_slot: waiting }) {
  if (!slots) return h("span.soft", "–");
  const bar = meter(`Read slots of ${name}`, holders.length, slots, waiting ? "warn" : "accent");
  return h("div.gauge", bar, h("span.number", `${holders.length} / ${slots}`));
}

/** Where the time of a queue's stages goes, on average. */
export function timeSplit(activity) {
  if (!activity?.stages) return h("span.soft", "–");
  const title = PHASES.map(({ label, field }) => `${label} ${duration(activity[field])}`).join(", ");
  const parts = PHASES.map(({ field, kind }) =>
    h("span.phase", { class: kind, style: { "flex-grow": activity[field] * 1000 } }),
  );
  const whole = PHASES.reduce((sum, { field }) => sum + activity[field], 0);
  return h(
    "div.gauge",
    { title },
    h("div.split", { role: "img", "aria-label": title }, parts),
    h("span.number", duration(whole)),
  );
}

function queueCard(queue, workers) {
  const figure = (label, value) => h("div", h("dt", label), h("dd", value));
  const figures = h(
    "dl.figures",
    figure("Waiting", number(queue.depth)),
    figure("Oldest", oldest(queue)),
    figure("Running", number(queue.running)),
    queue.slots && figure("Want a slot", number(queue.waiting_for_slot)),
    figure("Workers", number(workersOf(queue.name, workers).length)),
  );
  const title = h("span.row", queue.name, queueState(queue));
  const body = h("div.padded.stack", h("p.soft.small", PURPOSES[queue.name]), figures);
  return card({ title, actions: pauseButton(queue) }, body, queue.slots && slotSection(queue));
}

function slotSection(queue) {
  const { name, slot_holders: holders } = queue;
  const holder = ({ job, stage, worker }) =>
    h("li", { "data-key": `${job} ${stage} ${worker}` }, jobLink(job), h("span.soft.clip", { title: worker }, worker));
  const others = holders.length - MOST_HOLDERS;
  return h(
    "div.padded.stack.tight.slots",
    h(
      "div.row.spread",
      h("h3", "Read slots"),
      actionButton("Change limit", () => changeSlots(queue), { about: name, icon: "sliders" }),
    ),
    slotMeter(queue),
    h(
      "ul.plain.small.holders",
      { "aria-label": `Holders of ${name} slots` },
      holders.slice(0, MOST_HOLDERS).map(holder),
      (others > 0 || !holders.length) && h("li.soft", holders.length ? `and ${others} more` : "None is held."),
    ),
  );
}
