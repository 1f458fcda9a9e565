/** Making and changing claims. Each change names the revision that was on the screen, so none overwrites another's. */

import { post } from "../../common/api.js";
import { field, input, select } from "../../common/controls.js";
import { formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { toast } from "../../common/toasts.js";

/** The service answers a new value only once it can be recalled. */
const INDEXING_TIMEOUT_MS = 60_000;
const WITHHOLDING = [
  ["", "The passages that it cites"],
  ["true", "Those, and whole sources that it cites"],
  ["false", "Nothing"],
];

const noteField = () => field("Note", input("note"), "Optional. It is kept with the revision.");
const noteOf = (data) => data.get("note").trim() || undefined;

function change(brain, claim, route, body) {
  return post(
    brain.url`/claims/${claim.id}/${route}`,
    { revision: claim.revision, ...body },
    { timeout: INDEXING_TIMEOUT_MS },
  );
}

function ask(title, verb, send, ...fields) {
  return formDialog({ title, verb, danger: verb === "Reject", action: send }, fields, noteField());
}

export function decide(brain, claim, decision) {
  return change(brain, claim, "review", { decision });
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
  return ask("Reject this claim?", "Reject", send, warning, field("Also keep out of recall", withholding));
}

export function withdraw(brain, claim) {
  const send = (data) => change(brain, claim, "withdraw", { note: noteOf(data) });
  return ask(
    "Withdraw this claim?",
    "Withdraw",
    send,
    h("p", "It leaves recall, and stays in history. Revising it brings it back."),
  );
}

export function supersede(brain, claim, by) {
  const send = (data) => change(brain, claim, "supersede", { by: by.id, note: noteOf(data) });
  return ask(
    "Supersede this claim?",
    "Supersede",
    send,
    h("p", `“${by.value}” takes the place of “${claim.value}”, which stays in history.`),
  );
}

export function revise(brain, claim) {
  const value = input("value", { required: true, value: claim.value });
  const lapsed = claim.supports.some(({ intact }) => !intact);
  // A span means nothing in a changed text, so what takes its place is the newest version as a whole.
  const renew = ({ intact, code, source_id, version, message_id, bytes }) =>
    code ? { code } : { source_id, message_id, ...(intact && { version, bytes }) };
  const send = (data) =>
    change(brain, claim, "revise", {
      value: value.value,
      supports: lapsed ? claim.supports.map(renew) : undefined,
      note: noteOf(data),
    });
  const hint = `It then awaits review again${lapsed ? ", and cites the newest version of each support that has changed" : ""}.`;
  return ask("Revise this claim", "Revise", send, field([claim.subject, " · ", claim.predicate], value, hint));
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
    "Set the operational state",
    "Save",
    send,
    field("State", state),
    field("Environments", where, "Where it is deployed or verified."),
  );
}

/** `source` is the attribution of the passage that supports it. */
export async function propose(brain, { id, version, message_id, bytes }) {
  const part = (name, label, placeholder) => field(label, input(name, { required: true, placeholder }));

  function send(data) {
    const [subject, predicate, value] = ["subject", "predicate", "value"].map((name) => data.get(name).trim());
    const claim = {
      subject,
      predicate,
      value,
      supports: [{ source_id: id, version, message_id, bytes }],
      note: noteOf(data),
    };
    return post(brain.url`/claims`, claim, { timeout: INDEXING_TIMEOUT_MS });
  }

  const fields = [
    part("subject", "Subject", "Marlin"),
    part("predicate", "Predicate", "is maintained by"),
    part("value", "Value", "the Bedrock team"),
  ];
  if (await ask("Propose a claim on this passage", "Propose", send, fields)) toast("The claim awaits review.");
}
