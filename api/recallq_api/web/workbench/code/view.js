/** The code view: repositories, and the environments that they are deployed to. */

import { get } from "../../common/api.js";
import { button, linkButton } from "../../common/controls.js";
import { number } from "../../common/format.js";
import { pagedTable } from "../../common/tables.js";
import { badge, card, empty, pageHeader, when } from "../../common/widgets.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE } from "../lists.js";
import { entries, newManifest, openEnvironment } from "./manifests.js";
import { openRepository, revision } from "./snapshots.js";

export const codeView = { name: "code", title: "Code", icon: "code", render };

async function render(brain, { signal }) {
  const pages = (url) => (after) => get(url, { query: { after, limit: PAGE_SIZE }, signal });
  const figure = (title, name) => ({ title, class: "number", cell: ({ newest }) => number(newest[name]) });
  const repositories = pagedTable({
    label: "Repositories",
    columns: [
      { title: "Repository", cell: ({ name }) => linkButton(name, () => openRepository(brain, name)) },
      {
        title: "Newest revision",
        cell: ({ newest }) => [revision(newest), " ", newest.state === "indexing" && badge("indexing", "info")],
      },
      figure("Files", "files"),
      figure("Symbols", "symbols"),
      figure("Relations", "relations"),
      { title: "Snapshots", class: "number", cell: ({ snapshots }) => number(snapshots) },
      { title: "Published", class: "number", cell: ({ newest }) => when(newest.published_at) },
    ],
    load: pages(brain.anyScope`/repositories`),
    whenEmpty: () => empty("code", "No code yet", "Publish a snapshot of a repository with `recallq repo add FOLDER`."),
  });
  const create = (environment) => newManifest(brain, environment).then(environments.refresh);
  const environments = pagedTable({
    label: "Environments",
    columns: [
      { title: "Environment", cell: ({ name }) => linkButton(name, () => openEnvironment(brain, name)) },
      { title: "Current manifest", class: "wide", cell: ({ manifest }) => entries(manifest) },
      { title: "Since", class: "number", cell: ({ manifest }) => when(manifest.created_at) },
      brain.canDeployTo() && {
        class: "actions",
        cell: (environment) =>
          brain.canDeployTo(environment.name) && button("Change", () => create(environment), { kind: "small" }),
      },
    ],
    load: pages(brain.anyScope`/environments`),
    whenEmpty: () =>
      empty(
        "layers",
        "No environments",
        "A manifest says which snapshots are in an environment. A recall that names no environment sees the newest of each repository.",
      ),
  });
  await keepFresh(brain, signal, () => Promise.all([repositories.refresh(), environments.refresh()]));
  const add = brain.canDeployTo() && button("New manifest", () => create(), { kind: "small", icon: "plus" });
  return [
    pageHeader("Code"),
    card({ title: "Repositories" }, repositories.element),
    card({ title: "Environments", actions: add }, environments.element),
  ];
}
