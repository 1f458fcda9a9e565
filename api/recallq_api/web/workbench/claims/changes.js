/** Making and changing claims. Each change names the revision that was on the screen, so none overwrites another's. */

import { get, post, Problem, resultOf } from "../../common/api.js";
import { field, input, select } from "../../common/controls.js";
import { formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { shorten } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { notice } from "../../common/widgets.js";
import { Draft } from "../draft.js";
import { forAllFields, namedIn, scopeFields, scopeObjections, scopeOf } from "../scope.js";
import { sendText } from "../sources/sending.js";
import { supportChoice } from "./passages.js";

/** The service answers a new value only once it can be recalled. */
const INDEXING_TIMEOUT_MS = 60_000;

const inWords = ({ subject, predicate, value }) => `“${shorten(`${subject} ${predicate} ${value}`, 100)}”`;
const noteField = () => field("Note", input("note"), "Optional. It is kept with the revision.");
const noteOf = (data) => data.get("note").trim() || undefined;

function change(brain, claim, route, body) {
  return post(
    brain.anyScope`/claims/${claim.id}/${route}`,
    { revision: claim.revision, ...body },
    { timeout: INDEXING_TIMEOUT_MS },
  );
}

function ask(title, verb, send, ...fields) {
  return formDialog({ title, verb, danger: verb === "Reject", action: send }, fields, noteField());
}

export async function decide(brain, claim, decision) {
  const { review } = await change(brain, claim, "review", { decision });
  toast(`${inWords(claim)} is now ${review}.`);
}

/** Whether it is in force: not withdrawn, rejected or superseded. */
export const stands = (claim) =>
  claim.lifecycle === "active" && claim.review !== "rejected" && claim.freshness !== "superseded";

export function reject(brain, claim) {
  const isWhole = ({ bytes, message_id, code }) => !(bytes || message_id || code);
  const choices = [
    ["false", "Nothing: its sources can still be recalled"],
    !claim.supports.every(isWhole) && ["null", "The passages that it cites"],
    claim.supports.some(isWhole) && ["true", "All that it cites, with whole sources"],
  ];
  const withholding = select("withhold", choices.filter(Boolean));
  const send = (data) =>
    change(brain, claim, "review", {
      decision: "rejected",
      withhold_evidence: JSON.parse(withholding.value),
      note: noteOf(data),
    });
  const cited = claim.supports.map((support) =>
    h(
      "div.support.stack.tight",
      h("span.small", isWhole(support) ? "All of " : "From ", h("strong", support.code ?? support.source_id)),
      support.excerpt && h("blockquote.stored", { dir: "auto" }, support.excerpt),
    ),
  );
  const reach = "The text around a quotation goes with it. In a short note, that is the whole note.";
  return ask(
    `Reject ${inWords(claim)}?`,
    "Reject",
    send,
    h("p", "The same assertion cannot be proposed again while the rejection stands. An admin can take it back."),
    cited,
    field("Also keep out of recall", withholding, reach),
  );
}

export function toggleStanding(brain, claim) {
  return change(brain, claim, "revise", { standing: !claim.standing });
}

export function withdraw(brain, claim) {
  const send = (data) => change(brain, claim, "withdraw", { note: noteOf(data) });
  return ask(
    `Withdraw ${inWords(claim)}?`,
    "Withdraw",
    send,
    h("p", "It leaves recall, and stays in history. Revising it brings it back."),
  );
}

export function supersede(brain, claim, by) {
  const send = (data) => change(brain, claim, "supersede", { by: by.id, note: noteOf(data) });
  return ask(
    `Supersede ${inWords(claim)}?`,
    "Supersede",
    send,
    h("p", `“${by.value}” takes the place of “${claim.value}”, which stays in history.`),
  );
}

/** Also brings back a claim that is withdrawn or superseded. */
export async function revise(brain, claim, verb = "Revise") {
  const value = input("value", { required: true, value: claim.value, oninput: offer });
  // A source may have changed since the claim was drawn.
  const { supports: cited } = await get(brain.anyScope`/claims/${claim.id}`);
  const choices = await Promise.all(cited.map((support) => supportChoice(brain, claim, support)));
  const unsupported = notice(
    "info",
    "With no passage to cite, your correction is stored as a note in the claim’s scope, and the claim cites that.",
  );
  const fieldsets = h(
    "div.stack.tight",
    { onchange: explain },
    choices.map(({ element }) => element),
    unsupported,
  );

  function offer() {
    for (const choice of choices) choice.offer(value.value);
    explain();
  }

  function explain() {
    unsupported.hidden = !choices.every(({ chosen }) => chosen() && !chosen().support);
  }

  async function send(data) {
    const chosen = choices.map((choice) => choice.chosen());
    const supports = chosen.map(({ support }) => support).filter(Boolean);
    const revision = { value: value.value, note: noteOf(data) };
    if (!supports.length) return reviseOnOwnWord(brain, claim, revision);
    return change(brain, claim, "revise", chosen.every(({ isKept }) => isKept) ? revision : { ...revision, supports });
  }

  offer();
  const statement = field(
    [claim.subject, " · ", claim.predicate],
    value,
    "It is then active, and awaits review again.",
  );
  return ask(`${verb} ${inWords(claim)}`, verb, send, statement, fieldsets);
}

/** A claim needs evidence, and the old evidence says something else. So the correction itself is stored, and cited. */
async function reviseOnOwnWord(brain, claim, revision) {
  const source = {
    id: `corrections/${claim.id}`,
    title: `Correction by ${brain.me.name}`,
    text: `${claim.subject} ${claim.predicate} ${revision.value}`,
    occurred_at: new Date(),
    ...brain.labelsFor(claim.scope),
  };
  // The note is stored only for a revision that will be taken.
  const { revision: newest } = await get(brain.anyScope`/claims/${claim.id}`);
  if (newest !== claim.revision)
    throw new Problem({ detail: "The claim has changed meanwhile. Close this, and look again." });
  await resultOf(await sendText(brain, source));
  return change(brain, claim, "revise", { ...revision, supports: [{ source_id: source.id }] });
}

export function setOperational(brain, claim) {
  const state = select("state", ["declared", "implemented", "deployed", "verified"], { value: claim.operational });
  const where = input("environments", { value: claim.environments.join(", "), placeholder: "staging, production" });
  const environments = () =>
    where.value
      .split(",")
      .map((name) => name.trim())
      .filter(Boolean);
  const send = (data) =>
    change(brain, claim, "operational", { state: state.value, environments: environments(), note: noteOf(data) });
  return ask(
    `The operational state of ${inWords(claim)}`,
    "Save",
    send,
    field("State", state),
    field("Environments", where, "Where it is deployed or verified."),
  );
}

/** `source` is the attribution of the passage that supports it. */
export async function propose(brain, { id, version, message_id, bytes }) {
  const part = (name, label, placeholder) => field(label, input(name, { required: true, placeholder }));

  const [cited] = await brain.newest([id]);
  // A claim takes the scope of its support, and can only be narrower.
  const inherited = { ...brain.pin, ...namedIn(cited?.scope) };
  const missing = brain.requiredOfWrites.some((name) => !(name in inherited));
  const scope = new Draft();

  function send(data) {
    const [objection] = scopeObjections(scope, brain.requiredOfWrites, inherited);
    if (objection) throw new Problem({ detail: objection });
    const [subject, predicate, value] = ["subject", "predicate", "value"].map((name) => data.get(name).trim());
    const claim = {
      subject,
      predicate,
      value,
      supports: [{ source_id: id, version, message_id, bytes }],
      scope: scopeOf(scope),
      for_all: scope.values.for_all,
      note: noteOf(data),
    };
    return post(brain.url`/claims`, claim, { timeout: INDEXING_TIMEOUT_MS });
  }

  const fields = [
    part("subject", "Subject", "Marlin"),
    part("predicate", "Predicate", "is maintained by"),
    part("value", "Value", "the Bedrock team"),
    h(
      "details.more",
      { open: missing },
      h("summary", "Scope"),
      h(
        "div.stack.tight",
        h("div.fields", scopeFields(scope, inherited)),
        missing && h("div.row.checks", forAllFields(scope, brain)),
      ),
    ),
  ];
  if (await ask("Propose a claim on this passage", "Propose", send, fields)) toast("The claim awaits review.");
}
