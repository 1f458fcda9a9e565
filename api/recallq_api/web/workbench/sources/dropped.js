/** The files in what was dropped on the page, folders included. */

import { reasonToSkip } from "./screening.js";

/** Gives `{name, file}` for each file, and `{name, skipped}` with the reason for each folder that was not entered. */
export async function droppedFiles(transfer) {
  // The browser empties the transfer once the event ends, so nothing may be awaited before this.
  const roots = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of roots) {
    if (entry?.isDirectory) await collect(entry, found);
    else found.push({ name: file.name, file });
  }
  return found;
}

async function collect(folder, found) {
  const skipped = await reasonToSkip(folder.name);
  if (skipped) return found.push({ name: `${folder.fullPath.slice(1)}/`, skipped });
  const reader = folder.createReader();
  const nextEntries = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await nextEntries(); entries.length; entries = await nextEntries()) {
    for (const entry of entries) {
      if (entry.isDirectory) await collect(entry, found);
      else
        found.push({
          name: entry.fullPath.slice(1),
          file: await new Promise((resolve, reject) => entry.file(resolve, reject)),
        });
    }
  }
}
