/** One answer, from its submit, through its rounds of follow-ups, until it is cleared. */

import { isAbort, isUnfinished, path, post, remove, resultOf } from "../../common/api.js";
import { copy } from "../../common/clipboard.js";
import { button } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { count, shorten } from "../../common/format.js";
import { badge, card } from "../../common/widgets.js";
import { graphChoice } from "../filters.js";
import { expireAt, guard, outdatedNotice } from "../freshness.js";
import { failedState, remarks } from "./advice.js";
import { candidates, coverage } from "./coverage.js";
import { followUps } from "./followups.js";
import { itemList } from "./items.js";
import { stageTrack } from "./stages.js";

/** Often enough that stages are seen to run. */
const STAGE_POLL_SECONDS = 0.2;

/** The `host` gives the `settings`, the `signal` that ends the answer, `clear(reason)`, `ask()` and `onDrawn()`. */
export function startAnswer(brain, request, host) {
  const { signal } = host;
  const outdated = h("div", { hidden: true });
  const rounds = h("div.stack");
  const further = h("div");
  const element = h("div.stack", outdated, rounds, further);
  const results = [];
  const names = new Map();

  async function run(title, url, body) {
    const track = stageTrack(cancel);
    const actions = h("div.row");
    const summary = h("section.card", h("header", h("h2.grow.asked", { dir: "auto" }, title), actions), track.element);
    const round = h("div.stack", { tabindex: -1 }, summary);
    let job = null;

    function cancel() {
      return job && isUnfinished(job) && remove(path`/v1/jobs/${job.id}`);
    }

    // Nobody will read it, so spare the workers. If this fails too, the deadline ends it.
    signal.addEventListener("abort", () => Promise.resolve(cancel()).catch(() => {}));
    rounds.append(round);
    try {
      // Before the submit, because a recall of an earlier time reports that time's epoch.
      const since = await brain.refresh(signal);
      const onProgress = (state) => track.show((job = state));
      const result = await resultOf(await post(url, body, { signal }), {
        signal,
        onProgress,
        wait: STAGE_POLL_SECONDS,
      });
      if (results.push(result) === 1) startGuard(since, result);
      expireAt(result.expires_at, job.finished_at, signal, () => host.clear("expired"));
      const { items } = result.context;
      fill(
        actions,
        items.length > 0 && button("Copy context", () => copyContext(result, signal), { kind: "small", icon: "copy" }),
      );
      if (items.length) track.element.before(coverage(result, request));
      round.append(
        ...[remarks(result, request, brain), itemList(brain, items, { ...host, names }), candidates(result)]
          .flat()
          .filter(Boolean),
      );
      fill(further, followUps(result.iterative, results[0].context.items.length > 0, followUp));
      if (results.length > 1) round.focus();
      host.onDrawn();
    } catch (error) {
      if (isAbort(error)) return;
      if (error.code === "result_erased") return host.clear("erased");
      track.stop();
      round.append(card({}, failedState(error, brain, button("Ask again", host.ask, { icon: "refresh" }))));
    }
  }

  function startGuard(since, result) {
    guard(
      brain,
      { ...since, epoch: Math.max(since.epoch, result.epoch) },
      {
        element,
        signal,
        graph: result.graph.kind && graphChoice(result.graph.kind, request, brain),
        onClear: host.clear,
        onOutdated() {
          if (outdated.hidden) fill(outdated, outdatedNotice("Ask again", host.ask)).hidden = false;
        },
      },
    );
  }

  function followUp(query) {
    const { continuation } = results.at(-1).iterative;
    const title = `Follow-up: ${shorten(query, 200)}`;
    return run(title, brain.url`/followups`, { continuation, followups: [query] });
  }

  const unasked = request.exact ? `Lookup of ${request.exact.id}` : "The newest in this scope";
  run(request.query ? shorten(request.query, 200) : unasked, brain.url`/recalls`, request);
  return element;
}

/** As the service measured it: compact JSON, which begins with the instruction that the items are only data. */
function copyContext({ context }, signal) {
  return copy(JSON.stringify(context), `the context of ${count(context.items.length, "item")}`, signal);
}

/** In a comparison, marks each item that the other side lacks. */
export function markDifferences(answers, sides) {
  const columns = Array.from(answers.children, (column) => [...column.querySelectorAll("[data-item]")]);
  if (columns.length < 2 || answers.querySelector(".stages[aria-busy]")) return;
  columns.forEach((items, at) => {
    const others = new Set(columns[1 - at].map((item) => item.dataset.item));
    for (const item of items) {
      fill(
        item.querySelector(".difference"),
        !others.has(item.dataset.item) && badge(`only in ${sides[at]}`, "accent"),
      );
    }
  });
}
