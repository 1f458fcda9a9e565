/** Modal dialogs. The browser's own element keeps the focus inside, and closes on Escape. */

import { button, field, form, input, whileBusy } from "./controls.js";
import { fill, h, uniqueId } from "./dom.js";
import { failure, prose } from "./widgets.js";

/** Opens at once. A drawer is tall, and stands at the side. Gives `{body, close, signal}`; the signal aborts on close. */
export function openDialog({ title, drawer = false }, ...content) {
  const life = new AbortController();
  const heading = h("h2", { id: uniqueId() }, title);
  const body = h("div.stack", content);
  const close = () => dialog.close();
  const dialog = h(
    "dialog",
    { class: drawer && "drawer", "aria-labelledby": heading.id, closedby: drawer ? "any" : null },
    h("header", heading, button("Close", close, { kind: "quiet square", icon: "close" })),
    body,
  );
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
  });
  document.body.append(dialog);
  dialog.showModal();
  return { body, close, signal: life.signal };
}

export function closeDialogs(selector = "dialog") {
  for (const dialog of document.querySelectorAll(selector)) dialog.close();
}

/**
 * Asks for some fields, and passes their FormData to `action`. If that fails, the dialog stays and says why.
 * Resolves to whether the action was done.
 */
export function formDialog({ title, verb, danger = false, action }, ...fields) {
  const problem = h("div", { hidden: true });
  const submit = button(verb, null, { kind: danger ? "danger" : "primary" });
  const cancel = button("Cancel", () => dialog.close());
  let done = false;

  async function act(data) {
    await action(data);
    done = true;
    dialog.close();
  }

  function explain(error) {
    fill(problem, failure(error)).hidden = false;
  }

  const content = h("div.stack", fields, problem, h("footer.row", cancel, submit));
  const dialog = openDialog(
    { title },
    form((data) => whileBusy(submit, () => act(data), explain), content),
  );
  (content.querySelector("input, select, textarea") ?? cancel).focus();
  return new Promise((resolve) => dialog.signal.addEventListener("abort", () => resolve(done)));
}

/** Asks before `action`. With `typed`, the person must type that word first. */
export function confirmDialog({ text, typed, danger = true, ...options }) {
  const check = ({ target }) => target.setCustomValidity(target.value === typed ? "" : `Type ${typed} to go on.`);
  const proof =
    typed && field(["Type ", h("code", typed), " to confirm"], input("typed", { required: true, oninput: check }));
  return formDialog({ danger, ...options }, h("p", prose(text)), proof);
}
