/** The settings view: how a brain works, and erasing all of a user or the whole brain. */

import { patch, remove } from "../common/api.js";
import { button, field, input } from "../common/controls.js";
import { formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { dateTime, number } from "../common/format.js";
import { address } from "../common/shell.js";
import { toast } from "../common/toasts.js";
import { card, facts, pageHeader, prose } from "../common/widgets.js";
import { reopenAt } from "./brains.js";
import { Draft } from "./draft.js";
import { erase } from "./erasure.js";
import { DIMENSIONS } from "./scope.js";

export const settingsView = { name: "settings", title: "Settings", icon: "sliders", forAdmins: true, render };

async function render(brain, { signal }) {
  const { embedding, language, epoch, created_at } = await brain.refresh(signal);
  const about = facts({
    Name: brain.name,
    "Embedding model": embedding,
    Language: language,
    Epoch: number(epoch),
    Created: dateTime(created_at),
  });
  return [
    pageHeader("Settings"),
    card({ title: "This brain" }, h("div.padded", about)),
    requiredScope(brain),
    card(
      { title: "Erasure" },
      setting(
        "Erase a user’s data",
        "Everything that has one `user_id` in its scope.",
        button("Erase a user…", () => eraseUser(brain)),
      ),
      setting(
        "Erase this brain",
        "All its sources, claims and code, and every token’s role on it.",
        button("Erase the brain…", () => eraseBrain(brain), { kind: "danger" }),
      ),
    ),
  ];
}

function setting(title, text, control) {
  return h("div.setting", h("div", h("h3", title), h("p.soft", prose(text))), control);
}

function requiredScope(brain) {
  const draft = new Draft({ required: brain.settings.require_scope });

  async function save() {
    brain.settings = await patch(brain.url``, { require_scope: draft.values.required });
    toast("Saved.");
  }

  const boxes = Object.entries(DIMENSIONS).map(([name, label]) => draft.among("required", name, label));
  const reason = h(
    "p.soft",
    "Every write and recall must name these, so that a forgotten field cannot mix one customer’s data with another’s.",
  );
  return card(
    { title: "Required scope" },
    h("div.setting", h("div.stack.tight", reason, h("div.row.checks", boxes)), button("Save", save)),
  );
}

async function eraseUser(brain) {
  const user = input("user", { required: true });
  const again = input("again", { required: true });
  const check = () => again.setCustomValidity(again.value === user.value ? "" : "The two IDs differ.");
  for (const control of [user, again]) control.addEventListener("input", check);
  const text = h(
    "p",
    "Their sources, messages and claims are removed, from history too, and cannot be brought back. Tokens that are pinned to them lose their role.",
  );
  const action = () => remove(brain.url`/users/${user.value.trim()}`);
  const erased = await formDialog(
    { title: "Erase a user’s data?", verb: "Erase", danger: true, action },
    text,
    field("User ID", user),
    field("The same again, to confirm", again),
  );
  if (erased) toast("Erased.");
}

async function eraseBrain(brain) {
  const loss = "All its sources, claims and code are removed.";
  if (await erase({ what: "the brain", name: brain.name, loss, url: brain.url``, typed: brain.name }))
    reopenAt(address("recall"));
}
