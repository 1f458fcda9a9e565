/** Buttons and form fields. */

import { isAbort, Problem } from "./api.js";
import { h, uniqueId } from "./dom.js";
import { toastFailure } from "./failures.js";
import { icon } from "./icons.js";

/**
 * `kind` is any of primary, danger, quiet and small; with square, only the icon shows. While an async `action` runs,
 * further clicks do nothing, and if it fails a toast says why. Without an action, the button submits its form.
 */
export function button(label, action, { kind = "", icon: iconName, ...attributes } = {}) {
  const square = kind.includes("square");
  const named = square && { "aria-label": label, title: label };
  const element = h(
    "button.button",
    { type: action ? "button" : "submit", class: kind, ...named, ...attributes },
    iconName && icon(iconName),
    !square && label,
  );
  return action ? withAction(element, action) : element;
}

/** A button that looks like a name in a list. */
export function linkButton(label, action) {
  return withAction(h("button.link", { type: "button" }, label), action);
}

export const retryButton = (action) => button("Try again", action, { kind: "small", icon: "refresh" });

/** As the `onclick` property, which `morph` carries over to a button that it keeps. */
function withAction(element, action) {
  element.onclick = ({ currentTarget, detail: clicks }) => {
    // In a list, the second half of a double click would land on whatever the first has put in the button's place.
    if (clicks < 2 || !currentTarget.closest("tr")) whileBusy(currentTarget, action);
  };
  return element;
}

/** Marks it busy, not disabled: disabling would drop the keyboard's focus. */
export async function whileBusy(element, action, onError = toastFailure) {
  if (element.ariaBusy === "true") return;
  element.ariaBusy = "true";
  try {
    await action();
  } catch (error) {
    if (error instanceof Problem) onError(error);
    else if (!isAbort(error)) throw error;
  } finally {
    element.ariaBusy = null;
  }
}

export function field(label, control, hint) {
  control.id ||= uniqueId();
  const help = hint && h("small", { id: uniqueId() }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div.field", h("label", { for: control.id }, label), control, help);
}

export function input(name, attributes) {
  return h("input", { name, type: "text", autocomplete: "off", spellcheck: "false", ...attributes });
}

/** Each choice is a value, or `[value, label]`. */
export function select(name, choices, attributes) {
  return h(
    "select",
    { name, ...attributes },
    choices.map(labelled).map(([value, label]) => h("option", { value }, label)),
  );
}

export function checkbox(name, label, attributes) {
  return h("label.check", h("input", { type: "checkbox", name, ...attributes }), label);
}

/** A few choices in a row, of which one holds. */
export function segmented(label, choices, chosen, onChange) {
  const name = uniqueId();
  const radio = (value) =>
    h("input", { type: "radio", name, checked: value === chosen, onchange: () => onChange(value) });
  const labels = choices.map(labelled).map(([value, text]) => h("label", radio(value), text));
  return h("div.segmented", { role: "radiogroup", "aria-label": label }, labels);
}

/** A form whose submit calls `action` with its FormData. */
export function form(action, ...children) {
  const element = h("form", children);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    action(new FormData(element));
  });
  return element;
}

const labelled = (choice) => (Array.isArray(choice) ? choice : [choice, choice]);
