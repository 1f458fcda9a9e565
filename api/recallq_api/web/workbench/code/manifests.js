/** Manifests: which snapshots are in an environment. */

import { get, getAll, post, Problem, remove } from "../../common/api.js";
import { button, field, input, select } from "../../common/controls.js";
import { confirmDialog, formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { pagedTable } from "../../common/tables.js";
import { badge, card, empty, when } from "../../common/widgets.js";
import { storedDrawer } from "../drawer.js";
import { PAGE_SIZE } from "../lists.js";
import { revision } from "./snapshots.js";

const STATE_TONES = { committed: "neutral", desired: "info", observed: "good" };

export function entries({ snapshots }) {
  return snapshots.map((entry) =>
    h("div.row.entry", entry.repository, revision(entry), badge(entry.state, STATE_TONES[entry.state])),
  );
}

export function openEnvironment(brain, name) {
  const readState = (signal) => get(brain.anyScope`/environments/${name}/manifests`, { query: { limit: 1 }, signal });

  function render({ signal }) {
    async function deleteManifest({ id }) {
      const text = "Its snapshots stay. If it is the current one, the one before it takes its place.";
      const action = () => remove(brain.url`/manifests/${id}`);
      if (await confirmDialog({ title: `Delete the manifest ${id} of ${name}?`, text, verb: "Delete", action }))
        await list.refresh();
    }

    const list = pagedTable({
      label: "Manifests",
      columns: [
        { title: "Manifest", cell: (manifest) => h("code", manifest.id) },
        { title: "Snapshots", cell: entries },
        { title: "Created", class: "number", cell: (manifest) => when(manifest.created_at) },
        brain.canDeployTo(name) && {
          class: "actions",
          cell: (manifest) =>
            button("Delete this manifest", () => deleteManifest(manifest), {
              kind: "quiet small square",
              icon: "trash",
            }),
        },
      ],
      load: (after) =>
        get(brain.anyScope`/environments/${name}/manifests`, { query: { after, limit: PAGE_SIZE }, signal }),
      whenEmpty: () => empty("layers", "No manifests", "Make one to say what code is in this environment."),
    });
    return card({ title: "Manifests, newest first" }, list.element);
  }

  return storedDrawer(brain, `Environment: ${name}`, render, { readState });
}

/** Given an `environment`, it starts from that one's current manifest. */
export async function newManifest(brain, environment) {
  const repositories = await getAll(brain.anyScope`/repositories`);
  if (!repositories.length)
    throw new Problem({
      detail: "A manifest lists snapshots, and there are none. Publish one with `recallq repo add`.",
    });
  const name = input("environment", {
    required: true,
    placeholder: "production",
    value: environment?.name ?? brain.pin.environment,
    readonly: brain.isPinned,
  });
  const rows = repositories.map(({ name: repository }) => {
    const current = environment?.manifest.snapshots.find((entry) => entry.repository === repository);
    const states = [["", "not in it"], ...Object.keys(STATE_TONES)];
    return {
      repository,
      snapshot: input("snapshot", {
        placeholder: "newest",
        value: current?.snapshot,
        "aria-label": `Revision of ${repository}`,
      }),
      state: select("state", states, {
        value: environment ? (current?.state ?? "") : "committed",
        "aria-label": `State of ${repository}`,
      }),
    };
  });

  function action() {
    const chosen = rows.filter(({ state }) => state.value);
    if (!chosen.length) throw new Problem({ detail: "A manifest needs at least one repository. Give one a state." });
    const snapshots = chosen.map(({ repository, snapshot, state }) => ({
      repository,
      snapshot: snapshot.value.trim() || undefined,
      state: state.value,
    }));
    return post(brain.url`/environments/${name.value.trim()}/manifests`, { snapshots });
  }

  return formDialog(
    { title: "New manifest", verb: "Create", action },
    field("Environment", name, "The manifest becomes its current one."),
    h(
      "fieldset",
      h("legend", "Repositories, each at a revision or snapshot"),
      rows.map((row) => h("div.manifest-row", h("span.clip", row.repository), row.snapshot, row.state)),
    ),
  );
}
