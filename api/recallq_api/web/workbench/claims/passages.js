/** Choosing what a revised claim cites. A passage is chosen for the person only if it holds the claim's value. */

import { get } from "../../common/api.js";
import { fill, h, uniqueId } from "../../common/dom.js";
import { shorten } from "../../common/format.js";

const OFFERED = 4;
const LINE_OR_SENTENCE = /\S(?:[^\n.!?。]|[.!?](?=\S))*[.!?。]?/g;
const encoder = new TextEncoder();

/**
 * The choice of what to cite in place of one support. `offer(value)` lists what suits the claim's new value, and
 * `chosen()` gives `{support, isKept}`, without a support if it is to be dropped. It gives nothing until there is a choice.
 */
export async function supportChoice(brain, claim, cited) {
  const { intact, code, source_id, version, message_id, bytes, excerpt } = cited;
  const sentences = code ? [] : await sentencesOf(brain, claim, cited);
  const kept = intact && {
    key: "kept",
    label: "The same as before",
    support: code ? { code } : { source_id, version, message_id, bytes },
    isKept: true,
  };
  const newest = code &&
    !intact && { key: "newest", label: "The same symbol in the newest snapshot", support: { code } };
  const dropped = { key: "dropped", label: "Nothing: drop this support" };
  const [name, list] = [uniqueId(), h("div.stack.tight")];
  let [picked, current] = [null, null];

  function offer(value) {
    const holds = holding(value);
    const isSame = value.trim() === claim.value;
    const [telling, others] = [true, false].map((wanted) => sentences.filter(({ text }) => holds(text) === wanted));
    const best = [...telling, ...others].slice(0, OFFERED);
    const passages = [...best.map(asChoice), ...widerThan(best[0])];
    const choices = [kept, newest, ...passages, picked, dropped].filter(Boolean);
    current =
      picked ||
      ((isSame || holds(excerpt ?? "")) && kept) ||
      (isSame && newest) ||
      (telling.length > 0 && passages[0]) ||
      ((!isSame || choices.length === 1) && !code && dropped);
    const radio = (choice) =>
      h(
        "label.check.top",
        h("input", {
          type: "radio",
          name,
          required: true,
          checked: choice.key === current?.key,
          onchange: () => (picked = current = choice),
        }),
        h("span.stored", { dir: "auto" }, choice.label),
      );
    fill(list, Array.from(new Map(choices.map((choice) => [choice.key, choice])).values(), radio));
  }

  const state = intact ? "" : sentences.length || code ? " has changed" : " is retired";
  const element = h(
    "fieldset.stack.tight.support",
    h("legend", `${code ?? source_id}${state}`),
    excerpt && h("p.soft.small.stored", `${intact ? "It cites" : "It cited"}: ${excerpt}`),
    h("p.small", "Cite this now:"),
    list,
  );
  return { element, offer, chosen: () => current || undefined };
}

/** Those of the source as it is now. First come those that are most like the claim, or like a cited one that has changed. */
async function sentencesOf(brain, claim, { source_id, excerpt }) {
  const { state, version, text, messages } = await get(brain.anyScope`/sources/${source_id}`);
  if (state === "retired") return [];
  const [ofClaim, ofCited] = [`${claim.subject} ${claim.predicate} ${claim.value}`, excerpt ?? ""].map(wordsOf);

  function likeness(sentence) {
    const words = wordsOf(sentence);
    const changed = excerpt?.includes(sentence) ? 0 : words.intersection(ofCited).size;
    return (2 * words.intersection(ofClaim).size + changed) / Math.sqrt(words.size + ofClaim.size);
  }

  return (messages ?? [{ text }])
    .flatMap(({ id: message_id, text: whole }) =>
      Array.from(whole.matchAll(LINE_OR_SENTENCE), ({ 0: sentence, index }) => ({
        within: { source_id, version, message_id },
        whole,
        index,
        text: sentence,
        score: likeness(sentence),
      })),
    )
    .sort((a, b) => b.score - a.score);
}

function asChoice({ within, whole, index, text }) {
  const start = encoder.encode(whole.slice(0, index)).length;
  const support = { ...within, bytes: [start, start + encoder.encode(text).length] };
  return { key: JSON.stringify(support), label: shorten(text, 600), support };
}

/** A sentence's line, which is as a rule its paragraph, and its whole source or message, where those say more. */
function widerThan(sentence) {
  if (!sentence) return [];
  const { within, whole, index } = sentence;
  const start = whole.lastIndexOf("\n", index) + 1;
  const [line] = whole.slice(start).split(/\r?\n/, 1);
  const all = {
    key: JSON.stringify(within),
    label: `The whole ${within.message_id ? "message" : "source"}`,
    support: within,
  };
  return [
    line.trim() !== sentence.text.trim() && asChoice({ ...sentence, index: start, text: line }),
    whole.trim() !== line.trim() && all,
  ];
}

const wordsOf = (text) => new Set(text.toLowerCase().match(/[\p{L}\p{N}]+/gu));

/** A test of whether a text holds the value as words of its own: `8200` does not hold `200`. */
function holding(value) {
  const escaped = value.trim().replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
  const pattern = new RegExp(`(?<![\\p{Cased}\\p{N}])${escaped}(?![\\p{Cased}\\p{N}])`, "iu");
  return (text) => escaped !== "" && pattern.test(text);
}
