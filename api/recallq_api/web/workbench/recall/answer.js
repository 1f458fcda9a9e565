/** One answer, from its submit, through its rounds of follow-ups, until it is cleared. */

import { get, isAbort, isUnfinished, path, post, Problem, remove, resultOf } from "../../common/api.js";
import { copy } from "../../common/clipboard.js";
import { button } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { count, shorten } from "../../common/format.js";
import { graphChoice } from "../filters.js";
import { expireAt, guard, outdatedNotice, reasonOfLoss } from "../freshness.js";
import { unknownScopeNotices } from "../scope.js";
import { failedState, isWeak, remarks } from "./advice.js";
import { candidates, coverage, expected, promptText } from "./coverage.js";
import { detailsOf } from "./details.js";
import { followUps } from "./followups.js";
import { itemList } from "./items.js";
import { stageTrack } from "./stages.js";

/** Often enough that stages are seen to run. */
const STAGE_POLL_SECONDS = 0.2;

/**
 * `record` is what lets the answer be shown again: its `request`, the brain's state `since` which it holds, and the
 * `rounds` that have succeeded, each `{job, expiresAt, followup}`. With no rounds yet, the request is submitted.
 * The `host` gives the `settings`, the `signal` that ends the answer, `clear(reason)`, `ask()`, `onRound()`
 * and the notice `usersLeftOut()`.
 * Gives the answer's `element`, and the `results` of its rounds so far.
 */
export function startAnswer(brain, record, host) {
  const { request } = record;
  const { signal } = host;
  const outdated = h("div", { hidden: true });
  const rounds = h("div.stack");
  const further = h("div");
  const element = h("div.stack", outdated, rounds, further);
  const results = [];
  const names = new Map();

  /** Shows one round, whose job `obtain` submits or reads. Gives whether it succeeded. */
  async function run(round, obtain) {
    const track = stageTrack(cancel);
    const actions = h("div.row");
    const heading = h("header", h("h2.grow.asked", { dir: "auto" }, titleOf(round)), actions);
    const block = h("div.stack", { tabindex: -1 }, h("section.card", heading, track.element));
    const isNew = !round.job;
    let job = null;

    function cancel() {
      return job && isUnfinished(job) && remove(path`/v1/jobs/${job.id}`);
    }

    // Nobody will read it, so spare the workers. If this fails too, the deadline ends it.
    signal.addEventListener("abort", () => Promise.resolve(cancel()).catch(() => {}));
    rounds.append(block);
    try {
      const onProgress = (state) => track.show((job = state));
      const result = await resultOf(await obtain(), { signal, onProgress, wait: STAGE_POLL_SECONDS });
      const content = await contentOf(result);
      if (isNew) {
        // The service's clock gives the length of its life, since this machine's may be wrong.
        Object.assign(round, {
          job: job.id,
          expiresAt: Date.now() + (new Date(result.expires_at) - new Date(job.finished_at)),
        });
        record.rounds.push(round);
      }
      if (results.push(result) === 1) startGuard(result);
      expireAt(round.expiresAt, signal, () => host.clear("expired"));
      if (result.context.items.length) {
        fill(
          actions,
          button("Copy context", () => copyContext(result, signal), { kind: "small", icon: "copy" }),
        );
        track.element.before(coverage(result, request));
      }
      block.append(...content.flat(Infinity).filter(Boolean));
      fill(further, followUps(result.iterative, results[0].context.items.length > 0, followUp));
      if (isNew && results.length > 1) block.focus();
      host.onRound();
      return true;
    } catch (error) {
      if (isAbort(error)) return false;
      const loss = isNew ? error.code === "result_erased" && "erased" : reasonOfLoss(error);
      track.stop();
      if (loss) host.clear(loss);
      else block.append(failedState(error, brain, button("Ask again", host.ask, { icon: "refresh" })));
      return false;
    }
  }

  async function contentOf(result) {
    const { items } = result.context;
    // The answer is worth showing without these.
    const orElse = (reading, fallback) =>
      reading.catch((error) => (error instanceof Problem ? fallback : Promise.reject(error)));
    const [details, unknownScopes, isEmpty] = await Promise.all([
      orElse(detailsOf(brain, items, signal), {}),
      !results.length && orElse(unknownScopeNotices(brain, request.scope, signal), null),
      !items.length && orElse(brain.isEmpty(signal), false),
    ]);
    const dimensions = [...new Set([...Object.keys({ ...brain.pin, ...request.scope }), ...(request.for_all ?? [])])];
    const list = itemList(brain, items, { ...host, ...details, names, dimensions });
    return [
      !isEmpty && unknownScopes,
      !results.length && result.coverage.users_left_out && host.usersLeftOut(),
      expected(result),
      remarks(result, request, brain, isEmpty),
      isWeak(result) ? h("section.stack.near-misses", h("h2.soft", "Near misses"), list) : list,
      items.length > 0 && promptText(result),
      candidates(result),
    ];
  }

  function startGuard(result) {
    guard(
      brain,
      { ...record.since, epoch: Math.max(record.since.epoch, result.epoch) },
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

  /** A lead is stored text, so a follow-up on one is recorded as its position among the leads. */
  const queryOf = ({ typed, lead }) => typed ?? results.at(-1).iterative.leads[lead];

  function titleOf({ followup }) {
    if (followup) return `Follow-up: ${shorten(queryOf(followup), 200)}`;
    if (request.query) return shorten(request.query, 200);
    return request.exact ? `Lookup of ${request.exact.id}` : "The newest that match";
  }

  function followUp(followup) {
    const body = { continuation: results.at(-1).iterative.continuation, followups: [queryOf(followup)] };
    return run({ followup }, () => post(brain.url`/followups`, body, { signal }));
  }

  async function submit() {
    // Before the submit, because a recall of an earlier time reports that time's epoch.
    const { epoch, created_at } = await brain.refresh(signal);
    record.since = { epoch, created_at };
    return post(brain.url`/recalls`, request, { signal });
  }

  async function restore() {
    for (const round of [...record.rounds]) {
      if (!(await run(round, () => get(path`/v1/jobs/${round.job}`, { signal })))) return;
    }
  }

  if (record.rounds.length) restore();
  else run({}, submit);
  return { element, results };
}

/** Exactly what the service measured against the budget. The text has its own warning when support is weak. */
function copyContext(result, signal) {
  const items = count(result.context.items.length, ...(isWeak(result) ? ["near miss", "near misses"] : ["item"]));
  return copy(result.text ?? JSON.stringify(result.context), `the context of ${items}`, signal);
}
