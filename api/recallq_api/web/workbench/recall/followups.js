/** Offering a result's leads as follow-ups, which return only what the earlier rounds did not. */

import { button, form, input, whileBusy } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { card } from "../../common/widgets.js";
import { AS_IT_WAS } from "./advice.js";

/** `followUp` takes `{typed}`, a question, or `{lead}`, a position among the leads. */
export function followUps(round, hasItems, followUp) {
  if (!round || !hasItems) return null;
  if (!round.bounds.rounds_left)
    return h("p.soft.small", "That was the last round of follow-ups. Ask a new question to go on.");
  const own = input("followup", {
    class: "grow",
    required: true,
    placeholder: "Or name what is still missing",
    "aria-label": "Follow-up",
  });
  // One at a time: each round continues from the one before.
  const send = (followup) => whileBusy(body, () => followUp(followup));
  const leads = round.leads.map((name, lead) =>
    button(name, () => send({ lead }), { kind: "small lead", icon: "search" }),
  );
  const body = h(
    "div.padded.stack.tight.followups",
    h("h2", "Follow up"),
    leads.length > 0 && [
      h("p.soft.small", "These names are in the items, and not in your question."),
      h("div.row", { role: "group", "aria-label": "Leads" }, leads),
    ],
    form(() => own.value.trim() && send({ typed: own.value.trim() }), h("div.row", own, button("Follow up"))),
    h("p.soft.small", AS_IT_WAS),
  );
  return card({}, body);
}
