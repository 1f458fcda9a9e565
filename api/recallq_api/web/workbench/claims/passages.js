/** Choosing what a claim cites in place of a passage that has changed. */

import { get } from "../../common/api.js";
import { h, uniqueId } from "../../common/dom.js";
import { shorten } from "../../common/format.js";

const OFFERED = 4;
const LINE_OR_SENTENCE = /\S(?:[^\n.!?。]|[.!?](?=\S))*[.!?。]?/g;
const encoder = new TextEncoder();

/**
 * Gives an `element` that shows what the source says now, and `chosen()`, the support to cite instead: undefined if
 * it is to be dropped. A support that is intact has no element.
 */
export async function renewal(brain, claim, { intact, code, source_id, version, message_id, bytes, excerpt }) {
  if (intact) return { chosen: () => (code ? { code } : { source_id, version, message_id, bytes }) };
  const dropped = { label: "Nothing: drop this support" };
  const choices = code
    ? [{ label: "The same symbol in the newest snapshot", support: { code } }, dropped]
    : [...(await newChoices(brain, claim, { source_id, message_id, bytes, excerpt })), dropped];
  const name = uniqueId();
  const radios = choices.map((_, at) => h("input", { type: "radio", name, checked: at === 0 }));
  const element = h(
    "fieldset.stack.tight.support",
    h("legend", `${code ?? source_id} has changed`),
    excerpt && h("p.soft.small.stored", `It said: ${excerpt}`),
    h("p.small", "Cite this now:"),
    choices.map(({ label }, at) => h("label.check.top", radios[at], h("span.stored", { dir: "auto" }, label))),
  );
  return { element, chosen: () => choices[radios.findIndex((radio) => radio.checked)].support };
}

/** What is as wide as the old support comes first: a passage is never widened to its whole source unasked. */
async function newChoices(brain, claim, { source_id, message_id, bytes, excerpt }) {
  const source = await get(brain.anyScope`/sources/${source_id}`);
  const text = source.text ?? source.messages.find(({ id }) => id === message_id)?.text;
  if (source.state === "retired" || (message_id && text === undefined)) return [];
  const newest = { source_id, version: source.version, message_id };
  const whole = {
    label: `The whole ${message_id ? "message" : "source"}${text ? `: ${shorten(text, 240)}` : ""}`,
    support: newest,
  };
  const passages = closestSentences(text ?? "", `${excerpt ?? ""} ${claim.subject} ${claim.predicate} ${claim.value}`).map(
    ({ 0: sentence, index }) => {
      const start = encoder.encode(text.slice(0, index)).length;
      return {
        label: shorten(sentence, 600),
        support: { ...newest, bytes: [start, start + encoder.encode(sentence).length] },
      };
    },
  );
  if (passages.length === 1 && passages[0].label === text.trim()) return bytes ? passages : [whole];
  return bytes ? [...passages, whole] : [whole, ...passages];
}

/** As matches of a pattern in `text`, those that share the most words with `wanted` first. */
function closestSentences(text, wanted) {
  const wordsOf = (some) => new Set(some.toLowerCase().match(/[\p{L}\p{N}]+/gu));
  const sought = wordsOf(wanted);
  const scored = Array.from(text.matchAll(LINE_OR_SENTENCE), (match) => {
    const words = [...wordsOf(match[0])];
    return { match, score: words.filter((word) => sought.has(word)).length / Math.sqrt(words.length + sought.size) };
  });
  return scored
    .sort((a, b) => b.score - a.score)
    .slice(0, OFFERED)
    .map(({ match }) => match);
}
