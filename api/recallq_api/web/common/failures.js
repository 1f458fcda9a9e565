/** The one way in which a failed call is shown: in place of what could not be read, or as a toast after an action. */

import { h } from "./dom.js";
import { time } from "./format.js";
import { toast } from "./toasts.js";
import { notice, prose } from "./widgets.js";

function explanation({ message, uncertain }) {
  return uncertain ? `${message} The change may have been made all the same: look before you repeat it.` : message;
}

/** `remark` follows the cause, and `actions` are the ways on from here. */
export function failure(error, { remark, actions } = {}) {
  const text = h("span.grow.cause-text", prose(explanation(error)), remark && [" ", remark]);
  return notice("bad", h("div.row", text, actions));
}

/** Why accepted work does not go on just now: the `waiting` of a job, of a brain's status or of the fleet. */
export function waitingNotice({ detail, retry_at: next }) {
  return notice("warn", h("strong", "Waiting. "), prose(detail), next && ` The next try is at ${time(next)}.`);
}

export function toastFailure(error) {
  toast(explanation(error), "bad");
}
