/** What an operator can do. Each names its target, and reports what the service says came of it. */

import { get, getAll, patch, path, post, Problem, remove } from "../common/api.js";
import { field, input } from "../common/controls.js";
import { confirmDialog, formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { count, dateTime, listed } from "../common/format.js";
import { address, currentAddress } from "../common/shell.js";
import { toast } from "../common/toasts.js";
import { facts, notice } from "../common/widgets.js";

/** Recalls' IDs are long, and their beginnings tell them apart. */
export const shortJobId = (id) => `${id.slice(0, 12)}…`;

const nameOf = (job) => `${job.kind} job ${shortJobId(job.id)}`;
const changeQueue = (name, change) => patch(path`/v1/fleet/queues/${name}`, change);
const changeWorker = (name, change) => patch(path`/v1/fleet/workers/${name}`, change);

/** The workers that serve a queue, also while it is paused and they take nothing from it. */
export const workersOf = (queue, workers) =>
  workers.filter(({ state, queues }) => state === "serving" && queues.includes(queue));

function askNumber({ title, label, hint, value, max }, save) {
  const control = input("amount", { type: "number", min: 1, max, required: true, value });
  return formDialog(
    { title, verb: "Save", action: (data) => save(Number(data.get("amount"))) },
    field(label, control, hint),
  );
}

export function pauseQueue({ name }) {
  return confirmDialog({
    title: `Pause the ${name} queue?`,
    text:
      name === "ingest"
        ? "Writes are still accepted and stored, but do not become searchable until you resume it."
        : "Recalls that need it will wait, and fail at their deadlines. The service reports that it is not ready.",
    verb: "Pause",
    action: () => changeQueue(name, { paused: true }),
  });
}

export async function resumeQueue({ name }) {
  await changeQueue(name, { paused: false });
  toast(`The ${name} queue is open again.`);
}

export function changeSlots({ name, slots: value }) {
  const hint = "How many of this queue's tasks may read the database at once, across the whole fleet.";
  const question = { title: `Read slots of ${name}`, label: "Limit", hint, value, max: 10_000 };
  return askNumber(question, (slots) => changeQueue(name, { slots }));
}

export function changeConcurrency({ name, concurrency: value }) {
  const question = {
    title: "Change concurrency",
    label: "Tasks at once",
    hint: `For ${name}, until its process ends.`,
    value,
    max: 256,
  };
  return askNumber(question, (concurrency) => changeWorker(name, { concurrency }));
}

export async function drainWorker({ name, queues }) {
  const others = (await get("/v1/fleet")).workers.filter((worker) => worker.name !== name);
  const alone = queues.filter((queue) => !workersOf(queue, others).length);
  const loss = "Until another starts, recalls that need it fail at their deadlines, and writes that need it wait.";
  return confirmDialog(
    {
      title: "Drain this worker?",
      text: `\`${name}\` will finish the tasks in hand and take no more, until you resume it or its process ends.`,
      verb: "Drain",
      action: () => changeWorker(name, { draining: true }),
    },
    alone.length > 0 && notice("warn", h("strong", `It is the only worker for ${listed(alone)}. `), loss),
  );
}

export async function resumeWorker({ name }) {
  await changeWorker(name, { draining: false });
  toast(`\`${name}\` takes tasks again.`);
}

export function clearCache() {
  return confirmDialog({
    title: "Clear the cache?",
    text: "Every brain's next recalls will run on the workers. Writes never call for this: the cache follows them by itself.",
    verb: "Clear",
    action: () => remove("/v1/fleet/cache").then(() => toast("The cache is cleared.")),
  });
}

export function cancelJob(job) {
  async function action() {
    const { status } = await remove(path`/v1/jobs/${job.id}`);
    if (status === "cancelled") toast(`Stopped the ${nameOf(job)}`);
    else toast(`Nothing was stopped: the ${nameOf(job)} had already ${status}.`, "warn");
  }

  const kept = job.durable ? " It keeps what it stored, and sending that again indexes it." : "";
  return confirmDialog(
    {
      title: `Stop this ${job.kind} job?`,
      text: `Its caller will find it cancelled.${kept}`,
      verb: "Stop the job",
      action,
    },
    facts({ Job: h("span.mono", job.id), Brain: job.brain, Submitted: dateTime(job.submitted_at) }),
  );
}

export async function retryJob(job) {
  const { id } = await post(path`/v1/fleet/jobs/${job.id}/retry`);
  toast(
    id === job.id ? `The ${nameOf(job)} is queued again.` : `The ${nameOf(job)} was asked again, as ${shortJobId(id)}`,
  );
  if (currentAddress().id) location.hash = address("jobs", { id });
}

export async function dismissJob(job) {
  await post(path`/v1/fleet/jobs/${job.id}/dismiss`);
  toast(`Dismissed the ${nameOf(job)} It is still among the failed jobs.`);
}

/** Retries the jobs that were dead when the question was put, and no others. */
export async function retryDeadJobs() {
  const dead = await getAll("/v1/fleet/jobs", { query: { dead: true, limit: 200 } });
  const jobs = dead.filter((job) => job.retriable);
  if (!jobs.length) return toast("There is no dead job that can be retried.", "warn");
  const left = new Set(jobs);
  let refused = 0;

  async function action() {
    for (const job of left) {
      await post(path`/v1/fleet/jobs/${job.id}/retry`).catch((error) => {
        if (!(error instanceof Problem && [404, 409].includes(error.status))) throw error;
        refused++;
      });
      left.delete(job);
    }
  }

  const brains = count(new Set(jobs.map((job) => job.brain)).size, "brain");
  const others = dead.length > jobs.length ? ` ${count(dead.length - jobs.length, "other")} cannot be retried.` : "";
  const text = `They are of ${brains}. Each goes on from where it stopped.${others}`;
  await confirmDialog({
    title: `Retry ${count(jobs.length, "dead job")}?`,
    text,
    verb: "Retry",
    danger: false,
    action,
  });
  if (left.size === jobs.length) return;
  const queued = jobs.length - left.size - refused;
  toast(`Queued ${queued} of ${count(jobs.length, "job")} again.`, queued === jobs.length ? "good" : "warn");
}
