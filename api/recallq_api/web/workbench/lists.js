/** What the lists of the workbench have in common. */

import { form } from "../common/controls.js";
import { h } from "../common/dom.js";

export const PAGE_SIZE = 50;
const TYPING_PAUSE_MS = 200;

/** A row of named controls above a list. `onChange` follows a pause in the typing. */
export function filterBar(onChange, ...controls) {
  // Enter submits a form of several fields only if it has a button.
  const element = form(apply, controls, h("button", { hidden: true }));
  const values = () => Object.fromEntries(new FormData(element));
  let timer = null;

  function apply() {
    clearTimeout(timer);
    onChange();
  }

  element.className = "row toolbar";
  element.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(apply, TYPING_PAUSE_MS);
  });
  return { element, values, isSet: () => Object.values(values()).some(Boolean) };
}
