/** The files in what was dropped on the page, folders included. */

import { isIgnored, rulesIn } from "./ignores.js";
import { readRules, reasonToLeave, reasonToSkip } from "./screening.js";

/** Gives `{name, file}` for each file and `{name}` for each folder that was not entered. `skipped` says why one is left out. */
export async function droppedFiles(transfer) {
  // The browser empties the transfer once the event ends, so nothing may be awaited before this.
  const roots = [...transfer.items]
    .filter((item) => item.kind === "file")
    .map((item) => [item.webkitGetAsEntry(), item.getAsFile()]);
  const found = [];
  for (const [entry, file] of roots) {
    if (entry?.isDirectory) await collect(entry, [], found);
    else found.push({ name: file.name, file });
  }
  return found;
}

const IGNORED = "An ignore file names it.";
const pathOf = (entry) => entry.fullPath.slice(1);
const fileOf = (entry) => new Promise((resolve, reject) => entry.file(resolve, reject));

/** `outer` has the rules of the ignore files above the folder. */
async function collect(folder, outer, found) {
  const base = `${pathOf(folder)}/`;
  const skipped = isIgnored(outer, pathOf(folder), true)
    ? IGNORED
    : await reasonToSkip(folder.name, (name) => fileIn(folder, name));
  if (skipped) return found.push({ name: base, skipped: `${skipped} Choose its files to add them.` });
  let rules = outer;
  for (const name of [".git/info/exclude", ...(await readRules()).ignore_files]) {
    const file = await fileIn(folder, name);
    if (file) rules = rules.concat(rulesIn(await textOf(file), base));
  }
  const reader = folder.createReader();
  const nextEntries = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await nextEntries(); entries.length; entries = await nextEntries()) {
    for (const entry of entries) {
      const name = pathOf(entry);
      if (entry.isDirectory) await collect(entry, rules, found);
      else {
        const skipped = isIgnored(rules, name, false) ? IGNORED : await reasonToLeave(name);
        found.push({ name, skipped, file: await fileOf(entry) });
      }
    }
  }
}

/** Null if the folder has no such file. */
function fileIn(folder, path) {
  return new Promise((resolve) =>
    folder.getFile(
      path,
      {},
      (entry) => resolve(fileOf(entry)),
      () => resolve(null),
    ),
  );
}

/** PowerShell writes UTF-16. */
async function textOf(file) {
  const bytes = new Uint8Array(await file.arrayBuffer());
  return new TextDecoder({ 0xff: "utf-16le", 0xfe: "utf-16be" }[bytes[0]]).decode(bytes);
}
