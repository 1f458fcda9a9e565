/** A repository's snapshots: what each covers, and erasing them. */

import { get, post } from "../../common/api.js";
import { button } from "../../common/controls.js";
import { confirmDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { count, number } from "../../common/format.js";
import { pagedTable } from "../../common/tables.js";
import { toast } from "../../common/toasts.js";
import { badge, card, empty, when } from "../../common/widgets.js";
import { shortId } from "../attribution.js";
import { storedDrawer } from "../drawer.js";
import { erase } from "../erasure.js";
import { PAGE_SIZE } from "../lists.js";

export const revision = (snapshot) => h("code", { title: snapshot.revision }, shortId(snapshot.revision));

export function openRepository(brain, name) {
  const readState = (signal) => get(brain.anyScope`/repositories/${name}/snapshots`, { query: { limit: 1 }, signal });

  async function render({ signal, close }) {
    const [newest] = (await readState(signal)).items;

    async function eraseSnapshot(snapshot) {
      const loss = "Its files and symbols are removed. A manifest that lists it goes on without it.";
      const url = brain.anyScope`/repositories/${name}/snapshots/${snapshot.id}`;
      if (await erase({ what: "the snapshot", name: `${name} at ${shortId(snapshot.revision)}`, loss, url }))
        await list.refresh();
    }

    async function eraseRepository() {
      const loss = "All its snapshots are removed. A manifest that lists one goes on without it.";
      if (await erase({ what: "the repository", name, loss, url: brain.anyScope`/repositories/${name}`, typed: name }))
        close();
    }

    const list = pagedTable({
      label: "Snapshots",
      columns: [
        {
          title: "Revision",
          cell: (snapshot) => [
            revision(snapshot),
            " ",
            h("span.soft.small", `snapshot ${snapshot.id}`),
            " ",
            snapshot.state === "indexing" && badge("indexing", "info"),
            coverage(snapshot),
          ],
        },
        { title: "Files", class: "number", cell: (snapshot) => number(snapshot.files) },
        { title: "Symbols", class: "number", cell: (snapshot) => number(snapshot.symbols) },
        { title: "Published", class: "number", cell: (snapshot) => when(snapshot.published_at) },
        brain.canWrite && {
          class: "actions",
          cell: (snapshot) =>
            brain.canChange(snapshot.scope) &&
            button("Erase this snapshot", () => eraseSnapshot(snapshot), { kind: "quiet small square", icon: "trash" }),
        },
      ],
      load: (after) =>
        get(brain.anyScope`/repositories/${name}/snapshots`, { query: { after, limit: PAGE_SIZE }, signal }),
      whenEmpty: () => empty("code", "No snapshots", "Publish one with `recallq repo add`."),
    });
    const actions = [
      button("Prune", () => prune(brain, name).then(list.refresh), { kind: "small" }),
      button("Erase the repository", eraseRepository, { kind: "small", icon: "trash" }),
    ];
    return card({ title: "Snapshots", actions: brain.canChange(newest?.scope) && actions }, list.element);
  }

  return storedDrawer(brain, `Repository: ${name}`, render, { readState });
}

async function prune(brain, name) {
  const url = brain.anyScope`/repositories/${name}/prune`;
  const { snapshots } = await post(url, { dry_run: true });
  if (!snapshots.length)
    return toast("Nothing to prune: each snapshot is the newest, in a manifest, or cited by a claim.");
  const text =
    "These are older than the newest, no manifest lists them, and no claim cites them. They cannot be brought back.";
  return confirmDialog({
    title: `Erase ${count(snapshots.length, "snapshot")} of ${name}?`,
    text,
    verb: "Erase",
    action: async () => toast(`Erased ${count((await post(url, {})).snapshots.length, "snapshot")}.`),
  });
}

function coverage({ coverage: { resolved, external, unresolved, unparsed, skipped, unnamed } }) {
  const references = `References: ${number(resolved)} resolved, ${number(external)} external, ${number(unresolved)} unresolved.`;
  const files = [...unparsed, ...skipped];
  return [
    resolved + external + unresolved > 0 && h("p.soft.small", references),
    files.length > 0 &&
      h(
        "details.more",
        h("summary", `${count(files.length + unnamed, "file")} skipped or not parsed`),
        files.map(({ path, reason }) => h("p.small", path, h("span.soft", `: ${reason}`))),
      ),
  ];
}
