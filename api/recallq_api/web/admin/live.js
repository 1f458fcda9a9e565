/** A view that keeps itself up to date, and says whether it is. */

import { get, Problem } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { failure } from "../common/failures.js";
import { time } from "../common/format.js";
import { morph } from "../common/morph.js";
import { poll } from "../common/polling.js";
import { loading, pageHeader } from "../common/widgets.js";

const EVERY_MS = 2000;
/** Figures that are older than this are not called live, though the call for new ones may still be answered. */
const STALE_MS = 6000;
const PATIENCE_MS = 10_000;
const STATES = {
  Live: ["good", "Pause the updates of this page"],
  Held: ["warn", "The rows keep their places while you point at them, or have the focus there"],
  Paused: ["neutral", "Resume the updates of this page"],
  Stale: ["bad", "What is shown is not up to date"],
  Ended: ["neutral", "Nothing here will change"],
};

const actions = new EventTarget();

/** A button that changes the fleet, after which the view is read again. `about` names its target. */
export function actionButton(label, action, { about, kind = "small", icon } = {}) {
  const act = () => action().finally(() => actions.dispatchEvent(new Event("done")));
  return button(label, act, { kind, icon, "aria-label": about && `${label}: ${about}` });
}

/**
 * Calls `update` every two seconds once `start` has been called. It reads all that it shows in one call of the view's
 * `read`, so that no part's answer hides another's failure. It reports failures by throwing or to `onError`.
 * Once `hasEnded()`, updates stop. `refresh` updates the view at once.
 */
export function liveView({ title, description, controls, signal, update, hasEnded = () => false }) {
  const toggle = h("button.button.live", { type: "button", onclick: togglePause });
  const trouble = h("div", { hidden: true });
  const body = h("div.stack", { hidden: true });
  const waiting = loading();
  let [paused, held, forced] = [false, false, true];
  let [answeredAt, askedAt, problem] = [null, null, null];
  let updateNow = null;

  function show() {
    const overdue = askedAt && Date.now() - Math.max(answeredAt, askedAt - EVERY_MS) > STALE_MS;
    const error = problem ?? (overdue && { message: "The service is slow to answer." });
    const state = error ? "Stale" : paused ? "Paused" : hasEnded() ? "Ended" : held ? "Held" : "Live";
    const [tone, meaning] = STATES[state];
    toggle.title = toggle.ariaLabel = `${state}. ${meaning}`;
    morph(toggle, h("span.dot", { "data-tone": tone }), state);
    morph(trouble, error && failure(error, { remark: answeredAt && `What is shown is from ${time(answeredAt)}.` }));
    [trouble.hidden, body.hidden, waiting.hidden] = [!error, !answeredAt, Boolean(error || answeredAt)];
  }

  /** `load` is given a `get(url, query)`. */
  async function read(load) {
    askedAt ??= Date.now();
    try {
      const answer = await load((url, query) => get(url, { query, signal, timeout: PATIENCE_MS }));
      [answeredAt, problem] = [Date.now(), null];
      return answer;
    } finally {
      askedAt = null;
    }
  }

  function onError(error) {
    if (!(error instanceof Problem)) throw error;
    problem = error;
    show();
  }

  async function updateIfWanted() {
    if (!forced && (paused || hasEnded())) return;
    forced = false;
    await update();
    show();
  }

  function refresh() {
    forced = true;
    updateNow();
  }

  function togglePause() {
    paused = !paused;
    if (!paused) refresh();
    show();
  }

  function onHold(now) {
    held = now;
    show();
  }

  /** Gives the view's element. */
  function start(...content) {
    body.append(...content.flat().filter(Boolean));
    actions.addEventListener("done", refresh, { signal });
    poll(500, show, { signal, onError });
    updateNow = poll(EVERY_MS, updateIfWanted, { signal, onError });
    return h("div.stack", pageHeader(title, description, controls, toggle), trouble, waiting, body);
  }

  return { start, read, refresh, onError, onHold };
}
