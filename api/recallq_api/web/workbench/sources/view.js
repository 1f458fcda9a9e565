/** The sources view: what the brain holds, adding to it, and a list that reads one page at a time. */

import { get } from "../../common/api.js";
import { input, linkButton, select } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { bytes, count, duration, number, shorten, words } from "../../common/format.js";
import { icon } from "../../common/icons.js";
import { poll } from "../../common/polling.js";
import { pagedTable } from "../../common/tables.js";
import { card, empty, pageHeader, stat, when } from "../../common/widgets.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE, filterBar } from "../lists.js";
import { scopeBadges } from "../scope.js";
import { dropZone } from "./adding.js";
import { openSource, stateBadge } from "./source.js";

const COUNT_EVERY_MS = 5000;

export const sourcesView = { name: "sources", title: "Sources", icon: "file", render };

async function render(brain, { signal }) {
  const filters = filterBar(
    () => list.restart(),
    input("prefix", { type: "search", placeholder: "ID begins with…", "aria-label": "ID begins with" }),
    input("collection", { placeholder: "Collection", "aria-label": "Collection" }),
    select("kind", [["", "All kinds"], ["document", "Documents"], ["conversation", "Conversations"]], { "aria-label": "Kind" }),
    select("state", [["", "All states"], ["searchable", "Searchable"], ["indexing", "Indexing"], ["retired", "Retired"]], { "aria-label": "State" }),
  );
  const list = pagedTable({
    label: "Sources",
    columns: columns(brain),
    load: (after) => get(brain.url`/sources`, { query: { ...filters.values(), after, limit: PAGE_SIZE }, signal }),
    whenEmpty: () => nothingListed(brain, filters.isSet()),
  });
  const totals = counts(brain, signal);

  function onProgress() {
    totals.recount();
    list.refresh();
  }

  await keepFresh(brain, signal, (status) => {
    if (status) totals.show(status);
    return list.refresh();
  });
  return [pageHeader("Sources"), totals.element, brain.canWrite && dropZone(brain, signal, onProgress), card({}, filters.element, list.element)];
}

/** Counting reads the whole brain, so it is repeated only while there is work in hand, which moves no epoch. */
function counts(brain, signal) {
  const element = h("div.grid.totals");
  let busy = true;

  function show(status) {
    const jobs = Object.entries(status.background ?? {}).map(([kind, amount]) => count(amount, `${words(kind)} job`));
    const lag = status.not_indexed > 0 && `The oldest has waited ${duration(status.indexing_lag_seconds * 1000)}`;
    busy = Boolean(lag) || jobs.length > 0;
    fill(
      element,
      stat("Sources", number(status.sources), { note: status.retired_sources > 0 && `and ${number(status.retired_sources)} retired` }),
      stat("Fragments", number(status.fragments)),
      stat("Claims", number(status.claims)),
      stat("Code facts", number(status.code_facts)),
      stat("Not yet indexed", number(status.not_indexed), { note: lag || jobs.join(", "), tone: lag ? "info" : null }),
    );
  }

  function showUnknown() {
    show({});
    busy = true;
  }

  showUnknown();
  const countNow = poll(COUNT_EVERY_MS, async () => busy && show(await get(brain.url`/status`, { signal })), { signal, onError: showUnknown });

  function recount() {
    busy = true;
    countNow();
  }

  return { element, show, recount };
}

function columns(brain) {
  const name = (source) => [
    linkButton(shorten(source.title || source.id, 120), () => openSource(brain, source.id)),
    source.title && source.title !== source.id && h("span.soft.small.clip", source.id),
  ];
  const kind = (source) => h("span.soft", { title: source.kind }, icon(source.kind === "document" ? "file" : "message"), h("span.unseen", source.kind));
  return [
    { title: "Source", cell: (source) => h("div.named", kind(source), h("div.grow", name(source))) },
    { title: "State", cell: stateBadge },
    { title: "Collection and scope", cell: (source) => h("div.row", source.collection && shorten(source.collection, 40), scopeBadges(source.scope)) },
    { title: "Version", class: "number", cell: (source) => number(source.version) },
    { title: "Size", class: "number", cell: (source) => bytes(source.bytes) },
    { title: "Written", class: "number", cell: (source) => when(source.written_at) },
  ];
}

function nothingListed(brain, filtered) {
  if (filtered) return empty("search", "No source matches", "The search here is by the beginning of an ID, in its exact case. To search the text, use Recall.");
  return empty("file", "No sources yet", brain.canWrite ? "Drop some files above, or run `recallq add FOLDER`." : "Someone with the writer role can add some.");
}
