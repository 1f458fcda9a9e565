/** What the lists of the workbench have in common. */

import { form } from "../common/controls.js";

export const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;

/** A row of named controls above a list. `onChange` follows a pause in the typing. */
export function filterBar(onChange, ...controls) {
  const element = form(onChange, controls);
  const values = () => Object.fromEntries(new FormData(element));
  let timer = null;
  element.className = "row toolbar";
  element.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(onChange, TYPING_PAUSE_MS);
  });
  return { element, values, isSet: () => Object.values(values()).some(Boolean) };
}
