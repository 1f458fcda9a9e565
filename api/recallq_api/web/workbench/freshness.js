/** Keeping what is on the screen true to the brain. Nothing here repeats a query. */

import { get, isTemporary, Problem } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { poll } from "../common/polling.js";
import { card, empty, notice } from "../common/widgets.js";

const EVERY_MS = 2000;
const PATIENCE_MS = 8000;
/** One dropped check is no cause for doubt. This long without an answer is. */
const DOUBT_MS = 6000;

const REASONS = {
  settings: "The scope, a filter or another setting has changed.",
  erased: "Something in this brain was erased, and may have been part of it.",
  access: "This brain is gone, or your token no longer has a role on it.",
  graph: "The graph that it came from has been rebuilt, or is no longer usable.",
  expired: "It has expired: the brain may answer differently by now.",
};

/**
 * Tells of each change to a brain after `since`, which is an earlier `brain.refresh()`. `onChecked` ends every look
 * that succeeds. Through an outage it keeps looking, and `onDoubt(true)` and later `onDoubt(false)` say that nothing
 * is known meanwhile. `onRefused(error)` is for a look that the service refuses.
 */
export function watch(brain, since, { signal, onWrite, onErasure = onWrite, onChecked, onDoubt, onRefused }) {
  let { epoch } = since;
  let checkedAt = Date.now();
  let doubted = false;

  async function look() {
    const now = await get(brain.url``, { signal, timeout: PATIENCE_MS });
    if (now.created_at !== since.created_at) {
      throw new Problem({ status: 404, detail: "This brain was erased, and another has its name. Reload the page." });
    }
    const tell = now.erased_epoch > epoch ? onErasure : now.epoch > epoch && onWrite;
    if (tell) await tell();
    epoch = Math.max(epoch, now.epoch);
    await onChecked?.();
    checkedAt = Date.now();
    doubt(false);
  }

  function doubt(now) {
    if (now !== doubted && !signal.aborted) onDoubt?.((doubted = now));
  }

  function onError(error) {
    if (!isTemporary(error)) onRefused(error);
    else if (Date.now() - checkedAt >= DOUBT_MS) doubt(true);
  }

  poll(EVERY_MS, look, { signal, onError });
}

/** Gives an `onDoubt` that takes an element off the page while it cannot be checked, and puts it back as it was. */
export function coverWhileDoubted(element) {
  const advice =
    "The service cannot be asked whether this still holds. The page keeps trying, and brings it back if it does.";
  const cover = card({}, h("div", { role: "status" }, empty("clock", "Hidden until the service answers", advice)));
  return (doubted) => (doubted ? element.replaceWith(cover) : cover.replaceWith(element));
}

/** Keeps a list in step with the brain. In an outage it is read again too, and so shows why instead of its rows. */
export async function keepFresh(brain, signal, refresh) {
  const again = () => refresh();
  watch(brain, await brain.refresh(signal), { signal, onWrite: again, onDoubt: again, onRefused: again });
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
  watch(brain, since, {
    signal,
    onWrite: onOutdated,
    onErasure: () => onClear("erased"),
    onChecked,
    onDoubt: coverWhileDoubted(element),
    onRefused: () => onClear("access"),
  });
}

/** Calls `onExpiry` once `Date.now()` reaches `at`. */
export function expireAt(at, signal, onExpiry) {
  // Not one long timer, which stands still while a laptop sleeps.
  const timer = setInterval(() => Date.now() >= at && onExpiry(), 250);
  signal.addEventListener("abort", () => clearInterval(timer));
}

/** Why a job that had succeeded can no longer be read, as a key of `REASONS`. Null if it is only out of reach. */
export function reasonOfLoss(error) {
  if (error.code === "result_erased") return "erased";
  return error.status === 404 || error.code === "job_lost" ? "expired" : null;
}

export function clearedState(what, reason, again) {
  return h("div", { role: "status" }, empty("refresh", `The ${what} was cleared`, REASONS[reason], again));
}

export function outdatedNotice(verb, action) {
  const text = h("span", h("strong", "Out of date. "), "The brain has been written to since.");
  return notice("warn", h("div.row.spread", text, button(verb, action, { kind: "small", icon: "refresh" })));
}
