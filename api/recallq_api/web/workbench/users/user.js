/** One user: their profile, claims and sources, to see, correct, export and erase. Nothing shared is shown. */

import { get } from "../../common/api.js";
import { download } from "../../common/clipboard.js";
import { button, linkButton } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { bytes, count, listed } from "../../common/format.js";
import { pagedTable } from "../../common/tables.js";
import { card, empty, pageHeader, when } from "../../common/widgets.js";
import { openClaim, revisionButtons, statement } from "../claims/claim.js";
import { eraseUser } from "../erasure.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE } from "../lists.js";
import { qualifications } from "../qualifications.js";
import { openSource, stateBadges } from "../sources/source.js";
import { profileTable } from "./profile.js";

const SLOW_TIMEOUT_MS = 300_000;

export async function renderUser(brain, id, signal) {
  const summary = h("span");
  const readCounts = async () => fill(summary, describe(await get(brain.url`/users/${id}`, { signal })));
  await readCounts();
  const own = (url) => (after) => get(url, { query: { user_id: id, shared: false, after, limit: PAGE_SIZE }, signal });
  const profile = profileTable(brain, id, signal);
  const claims = claimsTable(brain, own(brain.anyScope`/claims`));
  const sources = sourcesTable(brain, own(brain.anyScope`/sources`));

  function refresh() {
    readCounts().catch(() => fill(summary));
    return Promise.all([profile.refresh(), claims.refresh(), sources.refresh()]);
  }

  async function exportUser() {
    const file = await get(brain.url`/export/users/${id}`, { timeout: SLOW_TIMEOUT_MS, signal });
    download("user.jsonl", file, "application/jsonl");
  }

  async function erase() {
    if (await eraseUser(brain, id)) location.assign(brain.address("users"));
  }

  await keepFresh(brain, signal, refresh);
  return [
    pageHeader(
      h("bdi", id),
      summary,
      (brain.canReadHistory || "user_id" in brain.pin) && button("Export", exportUser, { icon: "download" }),
      brain.canChange({ ...brain.pin, user_id: id }) && button("Erase this user…", erase, { icon: "trash" }),
    ),
    card({ title: "Profile" }, profile.element),
    card({ title: "Claims" }, claims.element),
    card({ title: "Sources" }, sources.element),
  ];
}

function describe(user) {
  const kinds = ["conversation", "message", "document", "claim", "snapshot", "task"];
  const held = kinds.filter((kind) => user[`${kind}s`]).map((kind) => count(user[`${kind}s`], kind));
  return listed(held);
}

function claimsTable(brain, load) {
  const list = pagedTable({
    label: "Claims",
    columns: [
      { title: "Claim", cell: (claim) => linkButton(statement(claim), () => openClaim(brain, claim.id)) },
      { title: "Qualifications", class: "wide", cell: (claim) => h("div.row", qualifications(claim)) },
      { title: "Written", class: "number", cell: (claim) => when(claim.written_at) },
      brain.canWrite && {
        class: "actions",
        cell: (claim) => revisionButtons(brain, claim, () => list.refresh(), "Correct"),
      },
    ],
    load,
    whenEmpty: () => empty("claim", "No claims", "No claim has this user in its scope."),
  });
  return list;
}

function sourcesTable(brain, load) {
  return pagedTable({
    label: "Sources",
    columns: [
      { title: "Source", cell: ({ id, title }) => linkButton(h("bdi", title || id), () => openSource(brain, id)) },
      { title: "Kind", cell: (source) => source.kind },
      { title: "State", cell: stateBadges },
      { title: "Size", class: "number", cell: (source) => bytes(source.bytes) },
      { title: "Written", class: "number", cell: (source) => when(source.written_at) },
    ],
    load,
    whenEmpty: () => empty("file", "No sources", "No document or conversation has this user in its scope."),
  });
}
