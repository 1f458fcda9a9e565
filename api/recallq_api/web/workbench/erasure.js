/** Erasing. It always asks first, saying what will go, and afterwards says what went. */

import { exchange, post, Problem } from "../common/api.js";
import { field, input } from "../common/controls.js";
import { confirmDialog, formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { count, listed, shorten } from "../common/format.js";
import { toast } from "../common/toasts.js";

const COUNTED = {
  sources: ["source"],
  messages: ["message"],
  claims: ["claim"],
  snapshots: ["snapshot"],
  files: ["waiting file"],
  tasks: ["task"],
  operations: ["operation"],
  tokens: ["token’s role", "tokens’ roles"],
};

/** Empty if there is nothing. */
function inWords(counts) {
  const present = Object.entries(COUNTED).filter(([name]) => counts[name] > 0);
  return listed(present.map(([name, nouns]) => count(counts[name], ...nouns)));
}

/** `target` is `{kind, id, source_id}`. */
export async function countErasure(brain, target) {
  return inWords(await post(brain.anyScope`/erasures/preview`, target));
}

/** `loss` says what goes with it, and `counted` is what `countErasure` gave. Resolves to whether it was erased. */
export function erase({ what, name, loss, counted, url, query, typed }) {
  const named = `${what}${name ? ` “${shorten(name, 80)}”` : ""}`;

  async function action() {
    const counts = JSON.parse((await exchange("DELETE", url, { query })).headers.get("Recallq-Erased"));
    const erased = counts ? inWords(counts) : what;
    if (erased) toast(`Erased ${erased}.`);
    else toast("There was nothing left to erase.", "warn");
  }

  const text = `${loss} It goes from history too, and this cannot be undone.`;
  const amount = counted && h("p", h("strong", `This erases ${counted}.`));
  return confirmDialog({ title: `Erase ${named}?`, text, verb: "Erase", typed, action }, amount);
}

/** Without an `id`, it asks for one. */
export async function eraseUser(brain, id) {
  let counted = null;

  async function find(wanted) {
    [id, counted] = [wanted, await countErasure(brain, { kind: "user", id: wanted })];
    if (!counted)
      throw new Problem({
        detail: `Nothing here has the user ID “${wanted}”. IDs must match exactly, in their capitals too.`,
      });
  }

  const question = { title: "Erase a user’s data", verb: "Count it", action: (data) => find(data.get("user").trim()) };
  if (id) await find(id);
  else if (!(await formDialog(question, field("User ID", input("user", { required: true }), "Nothing is erased yet."))))
    return false;
  const loss = "All that has this user in its scope is removed, and tokens that are pinned to them lose their role.";
  return erase({ what: "the user", name: id, loss, counted, url: brain.url`/users/${id}`, typed: id });
}
