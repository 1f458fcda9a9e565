/** Adding sources: by dropping or choosing files, or by writing a note. */

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { toastFailure } from "../../common/failures.js";
import { icon } from "../../common/icons.js";
import { toast } from "../../common/toasts.js";
import { Draft } from "../draft.js";
import { droppedFiles } from "./dropped.js";
import { labelFields, labelsOf } from "./labels.js";
import { writeNote } from "./note.js";
import { Uploads } from "./uploads.js";

const FORMATS =
  "Markdown, text, HTML, PDF, Office, EPUB, CSV, JSON, e-mail, WebVTT and SRT. Exports of ChatGPT, Claude, Slack, " +
  "WhatsApp, Telegram and Messenger may be zipped: unpack any other archive. A folder’s ignore files are obeyed.";

/** Files may be dropped anywhere on the page, until `signal` aborts. */
export function dropZone(brain, signal, onProgress) {
  const labels = (brain.drafts.labels ??= new Draft());
  const uploads = (brain.drafts.uploads ??= new Uploads(brain));
  const chooser = h("input", { type: "file", multiple: true, hidden: true, onchange: chosen });
  const zone = h(
    "div.drop",
    icon("upload"),
    h("div.grow", h("h2", "Drop files or folders here"), h("p.soft.small", FORMATS)),
    button("Write a note", () => writeNote(brain, labels, onProgress)),
    button("Choose files", () => chooser.click(), { kind: "primary" }),
    chooser,
    labelFields(labels, brain),
  );

  async function add(files) {
    if (!files.length) return toast("There were no files in that.", "warn");
    await uploads.add(files, labelsOf(labels, brain));
  }

  function chosen() {
    add(Array.from(chooser.files, (file) => ({ name: file.name, file }))).catch(toastFailure);
    chooser.value = "";
  }

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    droppedFiles(event.dataTransfer).then(add).catch(toastFailure);
  }

  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag, { signal });
  uploads.onProgress = onProgress;
  signal.addEventListener("abort", () => uploads.forgetIndexed());
  return [zone, uploads.element];
}
