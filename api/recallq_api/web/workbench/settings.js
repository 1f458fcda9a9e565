/** The settings view: how a brain works, moving it, and erasing all of a user or the whole brain. */

import { patch } from "../common/api.js";
import { button, field } from "../common/controls.js";
import { formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { dateTime, number } from "../common/format.js";
import { toast } from "../common/toasts.js";
import { card, facts, pageHeader, prose } from "../common/widgets.js";
import { archiveChooser, exportArchive, importArchive, reviving } from "./archives.js";
import { reopenAsErased, reopenAt } from "./brains.js";
import { Draft } from "./draft.js";
import { countErasure, erase, eraseUser } from "./erasure.js";
import { modelCard } from "./model.js";
import { DIMENSIONS } from "./scope.js";

export const settingsView = { name: "settings", title: "Settings", icon: "sliders", forAdmins: true, render };

async function render(brain, { signal }) {
  const { language, epoch, erased_epoch, created_at } = await brain.refresh(signal);
  const about = facts({
    Name: brain.name,
    Language: language,
    Epoch: number(epoch),
    Created: dateTime(created_at),
  });
  return [
    pageHeader("Settings"),
    card({ title: "This brain" }, h("div.padded", about)),
    await modelCard(brain, signal),
    requiredScope(brain),
    card(
      { title: "Archive" },
      setting(
        "Export",
        "The whole brain, with its history and vectors. For one of many gigabytes, use `recallq export`.",
        button("Export the brain", () => exportArchive(brain), { icon: "download" }),
      ),
      !erased_epoch && (await brain.isEmpty(signal))
        ? setting(
            "Import",
            "Fill this empty brain from an archive. It keeps its own model.",
            button("Import an archive…", () => chooseArchive(brain), { icon: "upload" }),
          )
        : setting(
            "Import",
            "An archive goes only into a brain that has never held anything. Make a new brain from it.",
          ),
    ),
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
    "Every call must name these, so that a forgotten field is an error. This page’s lists still show all.",
  );
  return card(
    { title: "Required scope" },
    h("div.setting", h("div.stack.tight", reason, h("div.row.checks", boxes)), button("Save", save)),
  );
}

function chooseArchive(brain) {
  const archive = archiveChooser({ required: true });
  const open = () => reopenAt(brain.address("sources"));
  const action = (data) => importArchive(brain.name, archive.files[0], data, open);
  return formDialog(
    { title: `Import into ${brain.name}`, verb: "Import", action },
    field("Archive", archive),
    reviving(),
  );
}

async function eraseBrain(brain) {
  const loss = "All its sources, claims and code are removed.";
  const counted = await countErasure(brain, { kind: "brain" });
  if (await erase({ what: "the brain", name: brain.name, loss, counted, url: brain.url``, typed: brain.name }))
    reopenAsErased(brain);
}
