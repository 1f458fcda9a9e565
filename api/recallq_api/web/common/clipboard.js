/** Handing text to the person: by the clipboard, or as a file. */

import { openDialog } from "./dialogs.js";
import { h } from "./dom.js";
import { toast } from "./toasts.js";

/** If the text has to be shown for copying by hand, it goes when `signal` aborts. */
export async function copy(text, what, signal) {
  try {
    await navigator.clipboard.writeText(text);
    toast(`Copied ${what}.`);
  } catch {
    // A page on plain HTTP has no clipboard, unless it is local.
    const area = h("textarea.mono", { readonly: true, rows: 12, value: text, "aria-label": what });
    const { close } = openDialog(
      { title: `Copy ${what}`, drawer: true },
      h("p.soft", "This browser keeps its clipboard from the page. Copy the selected text."),
      area,
    );
    signal?.addEventListener("abort", close);
    area.focus();
    area.select();
  }
}

/** `content` is text or a Blob. */
export function download(name, content, type) {
  const href = URL.createObjectURL(new Blob([content], { type }));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
