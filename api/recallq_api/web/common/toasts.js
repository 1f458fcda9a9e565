/** Brief word of how an action ended. */

import { h } from "./dom.js";
import { notice, prose } from "./widgets.js";

const LIFE_MS = { good: 4000, bad: 10_000 };
const tray = h("div.toasts", { popover: "manual" });

export function toast(text, tone = "good") {
  const note = notice(tone, prose(text));
  // Adding the tray again closes it, so that it opens above any dialog.
  document.body.append(tray);
  tray.append(note);
  tray.showPopover();
  setTimeout(() => note.remove(), LIFE_MS[tone] ?? LIFE_MS.bad);
}
