/** What needs an operator's attention. */

import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { waitingNotice } from "../common/failures.js";
import { count, dateTime, time } from "../common/format.js";
import { recalled, remember } from "../common/preferences.js";
import { address } from "../common/shell.js";
import { notice } from "../common/widgets.js";

/** `total` is the activity of the chosen period. `redraw` follows a dismissal. */
export function alerts({ queues, workers, dead_jobs: dead, redis_losses: losses, outages }, total, redraw) {
  const names = (some) => some.map((each) => each.name).join(", ");
  const paused = queues.filter((queue) => queue.paused);
  const unserved = queues.filter((queue) => !queue.paused && !queue.workers);
  const silent = workers.filter((worker) => worker.state === "silent");
  const partial = `${count(total.partial, "recall was", "recalls were")} answered without a channel that failed.`;
  const found = [
    [unserved.length, "bad", `No worker takes tasks from ${names(unserved)}.`, address("workers"), "See the workers"],
    [paused.length, "warn", `Paused: ${names(paused)}.`, address("queues"), "See the queues"],
    [
      silent.length,
      "warn",
      `No heartbeat from ${count(silent.length, "worker")}.`,
      address("workers"),
      "See the workers",
    ],
    [dead, "warn", `${count(dead, "job has", "jobs have")} failed, with work left undone.`, address("dead"), "See why"],
    [total.partial, "warn", partial, address("jobs", { status: "partial" }), "See which"],
  ];
  const unseen = losses.filter((loss) => !(Date.parse(loss.noticed_at) <= recalled("losses seen")));
  return [
    unseen.map((loss) => lossNotice(loss, redraw)),
    outages.map(waitingNotice),
    found
      .filter(([amount]) => amount)
      .map(([, tone, text, href, label]) => notice(tone, text, " ", h("a", { href }, label))),
  ];
}

function lossNotice(
  { last_seen_at: before, noticed_at: after, unfinished_recalls: unfinished, reported_lost: told },
  redraw,
) {
  function dismiss() {
    remember("losses seen", Date.parse(after));
    redraw();
  }

  const text = h(
    "span.grow.cause-text",
    h("strong", `Redis lost its data between ${dateTime(before)} and ${time(after)}. `),
    `${count(unfinished, "recall was", "recalls were")} in flight when it was last seen, and `,
    `${count(told, "job has", "jobs have")} since been answered as lost. `,
    "The cache and the figures from before went too. No stored source or write is affected.",
  );
  return notice(unfinished || told ? "bad" : "warn", h("div.row", text, button("Dismiss", dismiss, { kind: "small" })));
}
