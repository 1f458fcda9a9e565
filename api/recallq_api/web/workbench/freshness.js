/** Keeping what is on the screen true to the brain. Nothing here repeats a query. */

import { get, Problem } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { poll } from "../common/polling.js";
import { empty, notice } from "../common/widgets.js";

const EVERY_MS = 2000;
const PATIENCE_MS = 8000;

const REASONS = {
  settings: "The scope, a filter or another setting has changed.",
  erased: "Something in this brain was erased, and may have been part of it.",
  access: "This brain is gone, or your token no longer has a role on it.",
  graph: "The graph that it came from has been rebuilt, or is no longer usable.",
  expired: "It has expired: the brain may answer differently by now.",
  unchecked: "The service could not be asked whether it still holds.",
};

/**
 * Tells of each change to a brain after `since`, which is an earlier `brain.refresh()`. `onChecked` ends every
 * look that succeeds.
 */
export function watch(brain, since, { signal, onWrite, onErasure = onWrite, onChecked, onError }) {
  let { epoch } = since;

  async function look() {
    const now = await get(brain.url``, { signal, timeout: PATIENCE_MS });
    if (now.created_at !== since.created_at) {
      throw new Problem({ status: 404, detail: "This brain was erased, and another has its name. Reload the page." });
    }
    const tell = now.erased_epoch > epoch ? onErasure : now.epoch > epoch && onWrite;
    epoch = Math.max(epoch, now.epoch);
    if (tell) await tell();
    await onChecked?.();
  }

  poll(EVERY_MS, look, { signal, onError });
}

/** Keeps a list in step with the brain. After a failure it is read again too, and so shows why instead of its rows. */
export async function keepFresh(brain, signal, refresh) {
  let failed = false;

  async function onChecked() {
    if (failed) await refresh();
    failed = false;
  }

  function onError() {
    failed = true;
    refresh();
  }

  watch(brain, await brain.refresh(signal), { signal, onWrite: refresh, onChecked, onError });
}

/**
 * Guards an answer that is shown in `element`. `onOutdated` tells of an ordinary write, and `onClear(reason)` that the
 * answer must go. `graph` names the graph that it came from, if any.
 */
export function guard(brain, since, { element, signal, graph, onOutdated, onClear }) {
  const generations = new Map();

  async function onChecked() {
    const { graphs } = graph
      ? await get(brain.url`/graphs`, { query: graph, signal, timeout: PATIENCE_MS })
      : { graphs: [] };
    for (const { name, usable, generation } of graphs) {
      if (!usable || (generations.get(name) ?? generation) !== generation) return onClear("graph");
      generations.set(name, generation);
    }
    element.classList.toggle("unchecked", document.hidden);
  }

  // A hidden tab is not checked, so on its return the answer stays veiled until it has been.
  document.addEventListener("visibilitychange", () => element.classList.add("unchecked"), { signal });
  signal.addEventListener("abort", () => element.classList.remove("unchecked"));
  const onError = (error) => onClear([401, 403, 404].includes(error.status) ? "access" : "unchecked");
  watch(brain, since, { signal, onWrite: onOutdated, onErasure: () => onClear("erased"), onChecked, onError });
}

/** Calls `onExpiry` at a moment on the service's clock, which read `now` just before. This machine's may be wrong. */
export function expireAt(moment, now, signal, onExpiry) {
  const at = Date.now() + (new Date(moment) - new Date(now));
  // Not one long timer, which stands still while a laptop sleeps.
  const timer = setInterval(() => Date.now() >= at && onExpiry(), 250);
  signal.addEventListener("abort", () => clearInterval(timer));
}

export function clearedState(what, reason, again) {
  return h("div", { role: "status" }, empty("refresh", `The ${what} was cleared`, REASONS[reason], again));
}

export function outdatedNotice(verb, action) {
  const text = h("span", h("strong", "Out of date. "), "The brain has been written to since.");
  return notice("warn", h("div.row.spread", text, button(verb, action, { kind: "small", icon: "refresh" })));
}
