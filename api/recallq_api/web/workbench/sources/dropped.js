/** The files in what was dropped on the page, folders included. */

/** Gives `{name, file}` for each. Inside a folder, what is hidden (such as `.git` and `.env`) is passed over. */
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
  const reader = folder.createReader();
  const nextEntries = () => new Promise((resolve, reject) => reader.readEntries(resolve, reject));
  for (let entries = await nextEntries(); entries.length; entries = await nextEntries()) {
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      if (entry.isDirectory) await collect(entry, found);
      else
        found.push({
          name: entry.fullPath.slice(1),
          file: await new Promise((resolve, reject) => entry.file(resolve, reject)),
        });
    }
  }
}
