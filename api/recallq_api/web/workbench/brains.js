/** Choosing a brain, and making one. */

import { path, put } from "../common/api.js";
import { button, field, input, select } from "../common/controls.js";
import { formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { recalled, remember } from "../common/preferences.js";
import { address, currentAddress } from "../common/shell.js";
import { card, empty } from "../common/widgets.js";
import { Brain } from "./brain.js";

const mayCreate = (me) => me.fleet_admin || Object.values(me.roles).includes("admin");

/** `choose` gives the brain that the address names, or else the one last used here. */
export function brainPicker(me, listed) {
  const brains = new Map(listed.map((settings) => [settings.name, new Brain(settings, me)]));
  const menu = select("brain", [...brains.keys()], {
    onchange: () => location.assign(address(currentAddress().name ?? "recall", { brain: menu.value })),
  });
  const create = mayCreate(me) && button("New brain", createBrain, { kind: "square", icon: "plus" });

  function choose() {
    const named = currentAddress().params.get("brain");
    const usual = [menu.dataset.chosen, recalled("brain"), "default", ...brains.keys()];
    const brain = brains.get(named ?? usual.find((name) => brains.has(name)));
    menu.value = brain?.name ?? "";
    if (brain) remember("brain", (menu.dataset.chosen = brain.name));
    return brain;
  }

  return { element: h("div.brain-picker", { hidden: !brains.size }, field("Brain", menu), create), choose };
}

/** The list of brains is read once, so a change to it loads the page again. */
export function reopenAt(destination) {
  history.replaceState(null, "", destination);
  location.reload();
}

function createBrain() {
  const hint = "Up to 64 of a–z, 0–9, dot, underscore and hyphen.";
  const name = input("name", { required: true, pattern: String.raw`[a-z0-9._\-]{1,64}`, title: hint });

  async function action() {
    await put(path`/v1/brains/${name.value}`, {});
    reopenAt(address("sources", { brain: name.value }));
  }

  return formDialog({ title: "New brain", verb: "Create", action }, field("Name", name, hint));
}

export const noBrainView = {
  name: "recall",
  title: "Recall",
  icon: "search",
  render({ me, params }) {
    const create = mayCreate(me) && button("Create a brain", createBrain, { kind: "primary", icon: "plus" });
    if (params.has("brain")) {
      const advice = "It does not exist, or your token has no role on it. Pick another, or reload if it is new.";
      return card({}, empty("database", "That brain is not among yours", advice, create));
    }
    const advice = create
      ? "A brain holds your documents, conversations, claims and code. Create one, or load a sample with `recallq demo`."
      : "Your token has no role on any brain. Ask an admin for one that has.";
    return card({}, empty("database", "No brains yet", advice, create));
  },
};
