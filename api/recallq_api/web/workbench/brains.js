/** Choosing a brain, and making one. */

import { path, Problem, put } from "../common/api.js";
import { button, field, input, select } from "../common/controls.js";
import { formDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { recalled, remember, tabState } from "../common/preferences.js";
import { address, currentAddress } from "../common/shell.js";
import { card, empty } from "../common/widgets.js";
import { archiveChooser, importArchive, reviving } from "./archives.js";
import { Brain } from "./brain.js";

/** A fleet admin may create any brain. Anyone else, only one on whose name their token has the admin role. */
function creator(me, existing) {
  const names = Object.keys(me.roles).filter((name) => me.roles[name] === "admin" && !existing.includes(name));
  return (me.fleet_admin || names.length > 0) && (() => createBrain(me.fleet_admin ? null : names, existing));
}

/** `choose` gives the brain that the address names, or else the one last used here. */
export function brainPicker(me, listed) {
  const brains = new Map(listed.map((settings) => [settings.name, new Brain(settings, me)]));
  const menu = select("brain", [...brains.keys()], {
    onchange: () => location.assign(address(currentAddress().name ?? "recall", { brain: menu.value })),
  });
  const onCreate = creator(me, [...brains.keys()]);
  const create = onCreate && button("New brain", onCreate, { kind: "square", icon: "plus" });

  function choose() {
    const named = currentAddress().params.get("brain");
    const usual = [menu.dataset.chosen, recalled("brain"), "default", ...brains.keys()];
    const brain = brains.get(named ?? usual.find((name) => brains.has(name)));
    menu.value = brain?.name ?? "";
    if (brain) remember("brain", (menu.dataset.chosen = brain.name));
    return brain;
  }

  return {
    element: h("div.brain-picker", { hidden: !brains.size }, field("Brain", menu), create),
    choose,
    noBrainView: noBrainView(onCreate),
  };
}

/** The list of brains is read once, so a change to it loads the page again. */
export function reopenAt(destination) {
  history.replaceState(null, "", destination);
  location.reload();
}

/** Stays at the brain's address, which then says that it was erased. Another brain in its place would mislead. */
export function reopenAsErased(brain) {
  tabState.write("erased", brain.name);
  reopenAt(brain.address("recall"));
}

/** `allowed` lists the names to choose from, or is null if any will do. */
async function createBrain(allowed, existing) {
  const hint = "Up to 64 of a–z, 0–9, dot, underscore and hyphen.";
  const pattern = String.raw`[a-z0-9._\-]{1,64}`;
  const name = allowed ? select("name", allowed) : input("name", { required: true, pattern, title: hint });
  const revival = Object.assign(reviving(), { hidden: true });
  const archive = archiveChooser({ onchange: () => (revival.hidden = !archive.files.length) });
  const open = () => reopenAt(address("sources", { brain: name.value }));

  async function action(data) {
    if (existing.includes(name.value))
      throw new Problem({ detail: `There is already a brain called \`${name.value}\`.` });
    if (archive.files.length) return importArchive(name.value, archive.files[0], data, open);
    await put(path`/v1/brains/${name.value}`, {});
    open();
  }

  await formDialog(
    { title: "New brain", verb: "Create", action },
    field("Name", name, !allowed && hint),
    field("Fill it from an archive", archive, "Optional. A file that an export made."),
    revival,
  );
}

function noBrainView(onCreate) {
  function render({ params }) {
    const create = onCreate && button("Create a brain", onCreate, { kind: "primary", icon: "plus" });
    if (params.has("brain") && params.get("brain") === tabState.read("erased")) {
      const advice = "Nothing of it can be recalled any more. Pick another brain, or create one.";
      return card({}, empty("check", `The brain “${params.get("brain")}” was erased`, advice, create));
    }
    if (params.has("brain")) {
      const advice = "It does not exist, or your token has no role on it. Pick another, or reload if it is new.";
      return card({}, empty("database", "That brain is not among yours", advice, create));
    }
    const advice = create
      ? "A brain holds your documents, conversations, claims and code. Create one, or load a sample with `recallq demo`."
      : "Your token has no role on any brain. Ask an admin for one that has.";
    return card({}, empty("database", "No brains yet", advice, create));
  }

  return { name: "recall", title: "Recall", icon: "search", render };
}
