/** Making and changing claims. Each change names the revision that was on the screen, so none overwrites another's. */

import { get, post, Problem } from "../../common/api.js";
import { field, input, select } from "../../common/controls.js";
import { formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { shorten } from "../../common/format.js";
import { toast } from "../../common/toasts.js";
import { Draft } from "../draft.js";
import { forAllFields, namedIn, scopeFields, scopeObjections, scopeOf } from "../scope.js";
import { renewal } from "./passages.js";

/** The service answers a new value only once it can be recalled. */
const INDEXING_TIMEOUT_MS = 60_000;
const WITHHOLDING = [
  ["", "The passages that it cites"],
  ["true", "Those, and whole sources that it cites"],
  ["false", "Nothing"],
];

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

export function reject(brain, claim) {
  const withholding = select("withhold", WITHHOLDING);
  const send = (data) =>
    change(brain, claim, "review", {
      decision: "rejected",
      withhold_evidence: JSON.parse(withholding.value || null),
      note: noteOf(data),
    });
  const warning = h(
    "p",
    "The same assertion cannot be proposed again while the rejection stands. An admin can take it back.",
  );
  return ask(`Reject ${inWords(claim)}?`, "Reject", send, warning, field("Also keep out of recall", withholding));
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
  const value = input("value", { required: true, value: claim.value });
  const lapsed = claim.supports.some(({ intact }) => !intact);
  const renewals = await Promise.all(claim.supports.map((support) => renewal(brain, claim, support)));

  function send(data) {
    const supports = renewals.map(({ chosen }) => chosen()).filter(Boolean);
    if (!supports.length) throw new Problem({ detail: "A claim needs a support. Choose one, or withdraw the claim." });
    return change(brain, claim, "revise", {
      value: value.value,
      supports: lapsed ? supports : undefined,
      note: noteOf(data),
    });
  }

  const statement = field(
    [claim.subject, " · ", claim.predicate],
    value,
    "It is then active, and awaits review again.",
  );
  return ask(
    `${verb} ${inWords(claim)}`,
    verb,
    send,
    statement,
    renewals.map(({ element }) => element),
  );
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
