/** How much a brain holds, and how much of it is still to be indexed. */

import { get } from "../../common/api.js";
import { fill, h } from "../../common/dom.js";
import { waitingNotice } from "../../common/failures.js";
import { count, duration, number, words } from "../../common/format.js";
import { poll } from "../../common/polling.js";
import { stat } from "../../common/widgets.js";

const LOOK_EVERY_MS = 1000;
/** Counting reads the whole brain, so after each count the page rests for this many times as long as it took. */
const REST = 5;

export function brainTotals(brain, signal) {
  const element = h("div.stack.tight.totals");
  let wanted = true;
  let restUntil = 0;

  async function countIfWanted() {
    const started = Date.now();
    if (!wanted || started < restUntil) return;
    wanted = false;
    const status = await get(brain.url`/status`, { signal });
    restUntil = Date.now() + REST * (Date.now() - started);
    // Work in the background can end without moving the epoch.
    wanted ||= status.not_indexed > 0 || Object.keys(status.background).length > 0;
    fill(element, h("div.grid.stats", figures(status)), status.waiting.map(waitingNotice));
  }

  function showUnknown() {
    wanted = true;
    fill(element, h("div.grid.stats", figures({ background: {} })));
  }

  showUnknown();
  poll(LOOK_EVERY_MS, countIfWanted, { signal, onError: showUnknown });
  return { element, recount: () => (wanted = true) };
}

function figures(status) {
  const jobs = Object.entries(status.background).map(([kind, amount]) => count(amount, `${words(kind)} job`));
  const lag = status.not_indexed > 0 && `The oldest has waited ${duration(status.indexing_lag_seconds * 1000)}`;
  return [
    stat("Sources", number(status.sources), {
      note: status.retired_sources > 0 && `and ${number(status.retired_sources)} retired`,
    }),
    stat("Fragments", number(status.fragments)),
    stat("Claims", number(status.claims)),
    stat("Code facts", number(status.code_facts)),
    stat("Not yet indexed", number(status.not_indexed), { note: lag || jobs.join(", "), tone: lag ? "info" : null }),
  ];
}
