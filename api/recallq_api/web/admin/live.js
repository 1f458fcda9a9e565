/** A view that keeps itself up to date. */

import { whileBusy } from "../common/controls.js";
import { fill, h } from "../common/dom.js";
import { time } from "../common/format.js";
import { icon } from "../common/icons.js";
import { poll } from "../common/polling.js";
import { table } from "../common/tables.js";
import { loading, notice, pageHeader, prose } from "../common/widgets.js";
import { ACTIONS } from "./actions.js";
import { morph } from "./morph.js";

const EVERY_MS = 2000;

/**
 * Calls `load` every two seconds, and gives what it returns to `draw`. While `held()`, updates wait as if paused.
 * Gives the view's `element`, and `refresh`, which updates it at once.
 */
export function liveView({ title, description, controls, signal, load, draw, held = () => false }, ...content) {
  const toggle = h("button.button.live", { type: "button", onclick: () => (paused = !paused) ? show() : refresh() });
  const trouble = h("div", { hidden: true });
  const body = h("div.stack", { hidden: true }, content);
  const waiting = loading();
  let paused = false;
  let forced = true;
  let updatedAt = null;

  function show() {
    const [label, tone] = paused ? ["Paused", "neutral"] : trouble.hidden ? ["Live", "good"] : ["Stale", "bad"];
    toggle.title = toggle.ariaLabel = `${label}. ${paused ? "Resume" : "Pause"} the updates of this page`;
    morph(toggle, h("span.dot", { "data-tone": tone }), label);
  }

  async function update() {
    if (!forced && (paused || held())) return;
    forced = false;
    draw(await load());
    updatedAt = Date.now();
    waiting.hidden = trouble.hidden = true;
    body.hidden = false;
    show();
  }

  function onError(error) {
    if (!error.code) throw error;
    morph(trouble, notice("bad", prose(error.message), updatedAt && ` What is shown is from ${time(updatedAt)}.`));
    trouble.hidden = false;
    waiting.hidden = true;
    show();
  }

  function refresh() {
    forced = true;
    now();
  }

  function act({ target }) {
    const pressed = target.closest("[data-action]");
    if (!pressed) return;
    const { action, subject, value } = pressed.dataset;
    whileBusy(pressed, () => ACTIONS[action](subject, value).finally(refresh));
  }

  const element = fill(h("div.stack", { onclick: act }), pageHeader(title, description, controls, toggle), trouble, waiting, body);
  show();
  const now = poll(EVERY_MS, update, { signal, onError });
  return { element, refresh };
}

/** A button that runs one of `ACTIONS` on a subject. `about` names the subject for those who cannot see its row. */
export function action(label, name, subject, { value, icon: iconName, kind = "small", about = subject } = {}) {
  const data = { "data-action": name, "data-subject": subject, "data-value": value };
  const attributes = { type: "button", class: kind, "aria-label": about && `${label}: ${about}`, ...data };
  return h("button.button", attributes, iconName && icon(iconName), label);
}

/** A table whose rows stay with their records when the order changes, and become cards on a narrow screen. */
export function liveTable(label, columns, rows, keyOf) {
  const shown = columns.filter(Boolean);
  const element = table(label, shown, rows);
  element.classList.add("stacking");
  element.querySelectorAll("tbody tr").forEach((row, at) => {
    row.dataset.key = keyOf(rows[at]);
    [...row.cells].forEach((cell, column) => (cell.dataset.title = shown[column].title ?? ""));
  });
  return element;
}
