/** What an operator can do. Each takes the name or ID of its subject, and perhaps that subject's present value. */

import { patch, path, post, remove } from "../common/api.js";
import { field, input } from "../common/controls.js";
import { confirmDialog, formDialog } from "../common/dialogs.js";
import { address, currentAddress } from "../common/shell.js";
import { toast } from "../common/toasts.js";

const changeQueue = (name, change) => patch(path`/v1/fleet/queues/${name}`, change);
const changeWorker = (name, change) => patch(path`/v1/fleet/workers/${name}`, change);

function askNumber({ title, label, hint, value, max }, save) {
  const control = input("amount", { type: "number", min: 1, max, required: true, value });
  return formDialog({ title, verb: "Save", action: (data) => save(Number(data.get("amount"))) }, field(label, control, hint));
}

export const ACTIONS = {
  pause: (name) =>
    confirmDialog({
      title: `Pause the ${name} queue?`,
      text:
        name === "ingest"
          ? "Writes are still accepted and stored, but do not become searchable until you resume it."
          : "Recalls that need it will wait, and fail at their deadlines. The service reports that it is not ready.",
      verb: "Pause",
      action: () => changeQueue(name, { paused: true }),
    }),

  async resume(name) {
    await changeQueue(name, { paused: false });
    toast(`The ${name} queue is open again.`, "good");
  },

  slots: (name, value) =>
    askNumber(
      {
        title: `Read slots of ${name}`,
        label: "Limit",
        hint: "How many of this queue's tasks may read the database at once, across the whole fleet.",
        value,
        max: 10_000,
      },
      (slots) => changeQueue(name, { slots }),
    ),

  concurrency: (name, value) =>
    askNumber(
      { title: "Change concurrency", label: "Tasks at once", hint: `For ${name}, until its process ends.`, value, max: 256 },
      (concurrency) => changeWorker(name, { concurrency }),
    ),

  drain: (name) =>
    confirmDialog({
      title: "Drain this worker?",
      text: `\`${name}\` will finish the tasks in hand and take no more, until you resume it or its process ends.`,
      verb: "Drain",
      action: () => changeWorker(name, { draining: true }),
    }),

  async undrain(name) {
    await changeWorker(name, { draining: false });
    toast("The worker takes tasks again.", "good");
  },

  clearCache: () =>
    confirmDialog({
      title: "Clear the cache?",
      text: "Every brain's next recalls will run on the workers. Writes never call for this: the cache follows them by itself.",
      verb: "Clear",
      action: () => remove("/v1/fleet/cache").then(() => toast("The cache is cleared.", "good")),
    }),

  cancel: (id) =>
    confirmDialog({
      title: "Stop this job?",
      text: "Its caller will find it cancelled. A cancelled write keeps what it stored, and sending that again indexes it.",
      verb: "Stop the job",
      action: () => remove(path`/v1/jobs/${id}`),
    }),

  async retry(id) {
    const job = await post(path`/v1/fleet/jobs/${id}/retry`);
    toast(job.id === id ? "The job is queued again." : "The recall was asked again, as a new job.", "good");
    if (currentAddress().id) location.hash = address("jobs", { id: job.id });
  },

  async dismiss(id) {
    await post(path`/v1/fleet/jobs/${id}/dismiss`);
    toast("Dismissed. It is still among the failed jobs.", "good");
  },
};
