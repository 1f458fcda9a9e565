/** The sources view: what the brain holds, adding to it, and a list that reads one page at a time. */

import { get } from "../../common/api.js";
import { input, linkButton, select } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { bytes, number, shorten, statedDate } from "../../common/format.js";
import { icon } from "../../common/icons.js";
import { pagedTable } from "../../common/tables.js";
import { card, empty, pageHeader, when } from "../../common/widgets.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE, filterBar } from "../lists.js";
import { ownerBadges } from "../scope.js";
import { dropZone } from "./adding.js";
import { openSource, stateBadges } from "./source.js";
import { brainTotals } from "./totals.js";

export const sourcesView = { name: "sources", title: "Sources", icon: "file", render };

async function render(brain, { signal }) {
  const filters = filterBar(
    () => list.restart(),
    input("search", { type: "search", placeholder: "Title or ID", "aria-label": "Title or ID" }),
    input("collection", { placeholder: "Collection", "aria-label": "Collection" }),
    select(
      "kind",
      [
        ["", "All kinds"],
        ["document", "Documents"],
        ["conversation", "Conversations"],
      ],
      { "aria-label": "Kind" },
    ),
    select(
      "state",
      [
        ["", "All states"],
        ["searchable", "Searchable"],
        ["indexing", "Indexing"],
        ["retired", "Retired"],
      ],
      { "aria-label": "State" },
    ),
  );
  const list = pagedTable({
    label: "Sources",
    columns: columns(brain),
    load: (after) => get(brain.anyScope`/sources`, { query: { ...filters.values(), after, limit: PAGE_SIZE }, signal }),
    whenEmpty: () => nothingListed(brain, filters.isSet()),
  });
  const totals = brainTotals(brain, signal);

  function refresh() {
    totals.recount();
    return list.refresh();
  }

  await keepFresh(brain, signal, refresh);
  return [
    pageHeader("Sources"),
    totals.element,
    brain.canWrite && dropZone(brain, signal, refresh),
    card({}, filters.element, list.element),
  ];
}

function columns(brain) {
  const name = (source) => [
    linkButton(shorten(source.title || source.id, 120), () => openSource(brain, source.id)),
    source.title && source.title !== source.id && h("span.soft.small.clip", source.id),
  ];
  const kind = (source) =>
    h(
      "span.soft",
      { title: source.kind },
      icon(source.kind === "document" ? "file" : "message"),
      h("span.unseen", source.kind),
    );
  return [
    { title: "Source", cell: (source) => h("div.named", kind(source), h("div.grow", name(source))) },
    { title: "State", cell: stateBadges },
    {
      title: "Collection and scope",
      cell: (source) =>
        h(
          "div.row",
          source.collection && shorten(source.collection, 40),
          ownerBadges(source.scope, Object.keys(brain.pin)),
        ),
    },
    { title: "Date", class: "nowrap", cell: (source) => source.occurred_at && statedDate(source.occurred_at) },
    { title: "Version", class: "number", cell: (source) => number(source.version) },
    { title: "Size", class: "number", cell: (source) => bytes(source.bytes) },
    { title: "Written", class: "number", cell: (source) => when(source.written_at) },
  ];
}

function nothingListed(brain, filtered) {
  if (filtered)
    return empty(
      "search",
      "No source matches",
      "The search here is in titles and IDs. To search the text, use Recall.",
    );
  return empty(
    "file",
    "No sources yet",
    brain.canWrite
      ? "Drop some files above, or run `recallq add FOLDER`."
      : "Someone with the writer role can add some.",
  );
}
