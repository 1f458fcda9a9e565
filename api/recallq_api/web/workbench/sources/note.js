/** Writing a note in the page. */

import { post, resultOf } from "../../common/api.js";
import { field, input } from "../../common/controls.js";
import { confirmDialog, formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { toastFailure } from "../../common/failures.js";
import { shorten } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { Draft } from "../draft.js";
import { labelFields, labelsOf } from "./labels.js";

const TITLE_LENGTH = 60;

export async function writeNote(brain, usualLabels, onProgress) {
  const labels = new Draft(usualLabels.values);
  // Made once, so that sending again after a lost answer does not store the note twice.
  const madeUpId = `note-${today()}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  let job = null;

  async function action(data) {
    const given = (name) => data.get(name).trim() || undefined;
    const text = data.get("text");
    const source = {
      id: given("id") ?? madeUpId,
      title:
        given("title") ??
        shorten(
          text
            .trim()
            .split("\n")[0]
            .replace(/^#+\s*/, ""),
          TITLE_LENGTH,
        ),
      occurred_at: given("date"),
      text,
      ...labelsOf(labels, brain),
    };
    const send = async (query) => (job = await post(brain.url`/sources`, { sources: [source] }, { query }));
    await send({ on_move: "refuse" }).catch(async (error) => {
      const question = {
        title: `Move “${source.id}” to another scope?`,
        text: error.message,
        verb: "Move it",
        action: () => send(),
      };
      if (error.code !== "would_move" || !(await confirmDialog(question))) throw error;
    });
  }

  const stored = await formDialog(
    { title: "Write a note", verb: "Add", action },
    field("Title", input("title"), "Optional. Without one, its first line."),
    field("Text", h("textarea", { name: "text", rows: 7, required: true })),
    field(
      "Date",
      input("date", { type: "date", value: today() }),
      "A note without a date is left out by every filter on dates.",
    ),
    field("ID", input("id"), "Optional. The ID of a source that exists makes a new version of it."),
    labelFields(labels, brain),
  );
  // Not awaited: another note can be written while this one waits for a worker.
  if (stored) follow(job, onProgress).catch(toastFailure);
}

async function follow(job, onProgress) {
  const [{ outcome, version }] = (await resultOf(job, { onProgress, onOutage() {} })).sources;
  if (outcome === "unchanged") toast("That source already had this text.");
  else toast(version > 1 ? `The note is searchable, as version ${version}.` : "The note is searchable.");
}

/** In the person's own zone, as `2026-03-02`. */
function today() {
  const now = new Date();
  return new Date(now - now.getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
