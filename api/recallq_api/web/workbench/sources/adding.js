/** Adding sources: by dropping or choosing files, or by writing a note. */

import { button, field, input, whileBusy } from "../../common/controls.js";
import { formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { icon } from "../../common/icons.js";
import { toast } from "../../common/toasts.js";
import { Draft } from "../draft.js";
import { droppedFiles } from "./dropped.js";
import { labelFields, labelsOf } from "./labels.js";
import { Uploads } from "./uploads.js";

const FORMATS = "Markdown, text, HTML, PDF, Word, PowerPoint, Excel, CSV, JSON, e-mail and ZIP.";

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

  function add(files) {
    if (!files.length) return toast("There were no files in that. Hidden ones in a folder are passed over.", "warn");
    return whileBusy(zone, () => uploads.add(files, labelsOf(labels, brain)));
  }

  function chosen() {
    add(Array.from(chooser.files, (file) => ({ name: file.name, file })));
    chooser.value = "";
  }

  function onDrag(event) {
    if (!event.dataTransfer.types.includes("Files")) return;
    event.preventDefault();
    zone.classList.toggle("over", event.type === "dragover");
    if (event.type !== "drop") return;
    droppedFiles(event.dataTransfer).then(add, () =>
      toast("The browser could not read that folder. Choose its files instead.", "bad"),
    );
  }

  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag, { signal });
  uploads.onProgress = onProgress;
  signal.addEventListener("abort", () => uploads.dismiss());
  return [zone, uploads.element];
}

function writeNote(brain, usualLabels, onProgress) {
  const labels = new Draft(usualLabels.values);

  async function action(data) {
    const given = (name) => data.get(name).trim() || undefined;
    const source = { id: given("id"), title: given("title"), text: data.get("text"), ...labelsOf(labels, brain) };
    await brain.run(brain.url`/sources`, { sources: [source] }, { onProgress });
    toast("The note is searchable.");
  }

  return formDialog(
    { title: "Write a note", verb: "Add", action },
    field("Title", input("title")),
    field("Text", h("textarea", { name: "text", rows: 7, required: true })),
    field("ID", input("id"), "Optional. The ID of a source that exists makes a new version of it."),
    labelFields(labels, brain),
  );
}
