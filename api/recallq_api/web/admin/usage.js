/** What each brain has used. It is not live: each reading measures the brains that it shows. */

import { get, path } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { bytes, number, statedDate } from "../common/format.js";
import { address } from "../common/shell.js";
import { pagedTable } from "../common/tables.js";
import { card, empty, pageHeader } from "../common/widgets.js";

const DAYS = 30;
const BRAINS_A_PAGE = 20;
const COUNTS = {
  recalls: "Recalls",
  cache_hits: "Cache hits",
  writes: "Writes",
  embedding_tokens: "Embedding tokens",
  rerank_tokens: "Rerank tokens",
  chat_input_tokens: "Chat tokens in",
  chat_output_tokens: "Chat tokens out",
};
const FIGURES = [
  ...Object.entries(COUNTS).map(([name, title]) => ({ title, class: "number", cell: (row) => number(row[name]) })),
  { title: "Stored", class: "number", cell: (row) => bytes(row.bytes_stored) },
];

export function usage({ id: brain, signal }) {
  const days = (name, after) => get(path`/v1/brains/${name}/usage`, { query: { after, limit: DAYS }, signal });

  async function totals(after) {
    const { items, next } = await get("/v1/brains", { query: { after, limit: BRAINS_A_PAGE }, signal });
    return { items: await Promise.all(items.map(async ({ name }) => summed(name, (await days(name)).items))), next };
  }

  const [title, description, first, load] = brain
    ? [
        `Usage of ${brain}`,
        "Today, and each earlier day in UTC on which it was used.",
        { title: "Day", cell: ({ day }) => h("span.nowrap", statedDate(day)) },
        (after) => days(brain, after),
      ]
    : [
        "Usage",
        `Each brain's last ${DAYS} days, and what it stores now. Counts are at most a minute behind.`,
        { title: "Brain", cell: ({ name }) => h("a", { href: address("usage", { id: name }) }, name) },
        totals,
      ];
  const list = pagedTable({
    label: title,
    columns: [first, ...FIGURES],
    load,
    key: (row) => row.name ?? row.day,
    whenEmpty: () => empty("database", "No brains", "Make one with `recallq brain create NAME`."),
  });
  const refresh = button("Refresh", list.refresh, { icon: "refresh" });
  return h("div.stack", pageHeader(title, description, refresh), card({}, list.element));
}

/** The list begins with today, and leaves out days without use, so it may reach further back than is wanted. */
function summed(name, [today, ...earlier]) {
  const recent = [today, ...earlier.filter(({ day }) => new Date(today.day) - new Date(day) < DAYS * 86_400_000)];
  const sums = Object.keys(COUNTS).map((count) => [count, recent.reduce((sum, day) => sum + day[count], 0)]);
  return { name, bytes_stored: today.bytes_stored, ...Object.fromEntries(sums) };
}
