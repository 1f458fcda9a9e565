/** Writing a note, or a new version of a document, in the page. */

import { get, Problem, resultOf } from "../../common/api.js";
import { field, input } from "../../common/controls.js";
import { formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { toastFailure } from "../../common/failures.js";
import { shorten } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { Draft } from "../draft.js";
import { labelFields, labelsOf } from "./labels.js";
import { asSentence, sendFile, sendText } from "./sending.js";

const TITLE_LENGTH = 60;

export async function writeNote(brain, usualLabels, onProgress) {
  const labels = new Draft(usualLabels.values);
  // Made once, so that sending again after a lost answer does not store the note twice.
  const madeUpId = `note-${today()}-${crypto.getRandomValues(new Uint32Array(1))[0].toString(36)}`;
  let job = null;
  let isDateChosen = false;

  async function action(data) {
    const given = (name) => data.get(name).trim() || undefined;
    const [text, id] = [data.get("text"), given("id") ?? madeUpId];
    // A new version keeps the title and the date that the person left alone.
    const [earlier] = await brain.newest([id]);
    const source = {
      id,
      title: given("title") ?? ((await hasChosenTitle(brain, earlier)) ? undefined : firstLine(text)),
      occurred_at: earlier && !isDateChosen ? undefined : given("date"),
      text,
      ...labelsOf(labels, brain, earlier?.scope),
    };
    job = await sendText(brain, source);
  }

  const stored = await formDialog(
    { title: "Write a note", verb: "Add", action },
    field("Title", input("title"), "Optional. Without one, its first line."),
    field("Text", h("textarea", { name: "text", rows: 7, required: true })),
    field(
      "Date",
      input("date", { type: "date", value: today(), oninput: () => (isDateChosen = true) }),
      "A note without a date is left out by every filter on dates.",
    ),
    field("ID", input("id"), "Optional. The ID of a document that exists makes a new version of it."),
    labelFields(labels, brain),
  );
  // Not awaited: another note can be written while this one waits for a worker.
  if (stored) follow(job, onProgress).catch(toastFailure);
}

/** A new version of a document, from its edited text or from a file of any name. Resolves to whether there is one. */
export async function writeVersion(brain, source) {
  // A form would send each line break as CR LF.
  const box = h("textarea", { rows: 12, dir: "auto" }, source.text);
  const chooser = h("input", { type: "file", onchange: () => (box.disabled = chooser.files.length > 0) });
  const labels = brain.labelsFor(source.scope);

  async function action() {
    const [file] = chooser.files;
    if (!file) {
      const title = source.title && !(await hasChosenTitle(brain, source)) ? firstLine(box.value) : undefined;
      const job = await sendText(brain, { id: source.id, title, text: box.value, ...labels });
      return void follow(job).catch(toastFailure);
    }
    if (!file.size) throw new Problem({ detail: "That file is empty." });
    const { outcome, warnings } = await sendFile(brain, source.id, file, labels);
    toast(outcome === "unchanged" ? "That source already had this text." : "The new version is searchable.");
    for (const warning of warnings) toast(asSentence(warning), "warn");
  }

  return formDialog(
    { title: `New version of “${shorten(source.title || source.id, 80)}”`, verb: "Save", action },
    field("Text", box, "The present version stays in history."),
    field("Or from a file", chooser, "It is read as the format that this source’s ID ends in."),
  );
}

/** A title that was only the first line follows the text, or it would go on showing what was edited out. */
async function hasChosenTitle(brain, source) {
  if (!source?.title || source.kind !== "document") return false;
  return source.title !== firstLine((await get(brain.anyScope`/sources/${source.id}`)).text);
}

function firstLine(text) {
  const [line] = text.trim().split("\n");
  return shorten(line.replace(/^#+\s*/, ""), TITLE_LENGTH);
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
