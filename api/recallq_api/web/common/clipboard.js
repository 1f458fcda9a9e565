/** Handing text to the person: by the clipboard, or as a file. */

import { openDialog } from "./dialogs.js";
import { h } from "./dom.js";
import { toast } from "./toasts.js";

export async function copy(text, what) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}.`);
  } catch {
    // A page on plain HTTP has no clipboard, unless it is local.
    const area = h("textarea.mono", { readonly: true, rows: 12, value: text, "aria-label": what });
    openDialog({ title: `Copy ${what}`, drawer: true }, h("p.soft", "This browser keeps its clipboard from the page. Copy the selected text."), area);
    area.focus();
    area.select();
  }
}

export function download(name, text, type) {
  const href = URL.createObjectURL(new Blob([text], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
