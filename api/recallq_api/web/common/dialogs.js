/** Modal dialogs. The browser's own element keeps the focus inside, and closes on Escape. */

import { button, field, form, input, whileBusy } from "./controls.js";
import { fill, h, uniqueId } from "./dom.js";
import { failure, toastFailure } from "./failures.js";
import { prose } from "./widgets.js";

/**
 * Opens at once. A drawer is tall, and stands at the side. Gives `{body, close, lock, signal}`. The signal aborts on
 * close, and between `lock(true)` and `lock(false)` the person cannot close it.
 */
export function openDialog({ title, drawer = false }, ...content) {
  const life = new AbortController();
  const heading = h("h2", { id: uniqueId() }, title);
  const body = h("div.stack", content);
  const close = () => dialog.close();
  const closer = button("Close", close, { kind: "quiet square", icon: "close" });
  const dialog = h(
    "dialog",
    { class: drawer && "drawer", "aria-labelledby": heading.id },
    h("header", heading, closer),
    body,
  );

  function lock(locked) {
    closer.disabled = locked;
    dialog.setAttribute("closedby", locked ? "none" : drawer ? "any" : "closerequest");
  }

  // For browsers that do not know `closedby`.
  dialog.addEventListener("cancel", (event) => closer.disabled && event.preventDefault());
  dialog.addEventListener("close", () => {
    life.abort();
    dialog.remove();
  });
  lock(false);
  document.body.append(dialog);
  dialog.showModal();
  return { body, close, lock, signal: life.signal };
}

export function closeDialogs(selector = "dialog") {
  for (const dialog of document.querySelectorAll(selector)) dialog.close();
}

/**
 * Asks for some fields, and passes their FormData to `action`. If that fails, the dialog stays and says why. What has
 * been sent cannot be called back, so Cancel is off meanwhile. Resolves to whether the action was done, once that is
 * known: also if the dialog was closed under it, as by the browser's Back.
 */
export async function formDialog({ title, verb, danger = false, action }, ...fields) {
  const problem = h("div", { hidden: true });
  const waiting = h(
    "span.row.grow.soft.small",
    { role: "status", hidden: true },
    h("span.spinner"),
    "Sent. Waiting for the answer…",
  );
  const submit = button(verb, null, { kind: danger ? "danger" : "primary" });
  const cancel = button("Cancel", () => dialog.close());
  let done = false;
  let running = null;

  function setBusy(busy) {
    dialog.lock(busy);
    cancel.disabled = busy;
    waiting.hidden = !busy;
  }

  async function act(data) {
    problem.hidden = true;
    setBusy(true);
    try {
      running = action(data);
      await running;
      done = true;
      dialog.close();
    } finally {
      setBusy(false);
    }
  }

  function explain(error) {
    if (dialog.signal.aborted) return toastFailure(error);
    fill(problem, failure(error)).hidden = false;
    problem.scrollIntoView({ block: "nearest" });
  }

  const content = h("div.stack", fields, problem, h("footer.row", waiting, cancel, submit));
  const dialog = openDialog(
    { title },
    form((data) => whileBusy(submit, () => act(data), explain), content),
  );
  (content.querySelector("input, select, textarea") ?? cancel).focus();
  await new Promise((resolve) => dialog.signal.addEventListener("abort", resolve));
  await Promise.allSettled([running]);
  return done;
}

/** Asks before `action`. The title or the `details` must name its target. With `typed`, the person must type that word first. */
export function confirmDialog({ text, typed, danger = true, ...options }, ...details) {
  const check = ({ target }) => target.setCustomValidity(target.value === typed ? "" : `Type ${typed} to go on.`);
  const proof =
    typed && field(["Type ", h("code", typed), " to confirm"], input("typed", { required: true, oninput: check }));
  return formDialog({ danger, ...options }, h("p", prose(text)), details, proof);
}
