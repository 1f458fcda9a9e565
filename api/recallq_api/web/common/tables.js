/**
 * Tables. A column is `{title, cell: (record) => content, class}`; the classes `number` and `actions` align to the
 * end. On a narrow screen each row becomes a card.
 */

import { isAbort } from "./api.js";
import { button, retryButton } from "./controls.js";
import { h } from "./dom.js";
import { failure } from "./failures.js";
import { morph } from "./morph.js";
import { steadyRows } from "./steady.js";
import { loading } from "./widgets.js";

const keyOf = (record) => `${record.id ?? record.name ?? JSON.stringify(record)}`;

/** Under `morph`, a row stays with its record when the order changes. */
export function table(label, columns, records, key = keyOf) {
  const shown = columns.filter(Boolean);
  const heading = (column) =>
    h("th", { scope: "col", class: column.class }, column.title ?? h("span.unseen", "Actions"));
  const cell = (column, record) =>
    h(
      "td",
      { class: column.class, "data-title": column.title },
      column.class === "actions" ? h("div.row", column.cell(record)) : column.cell(record),
    );
  const row = (record) =>
    h(
      "tr",
      { "data-key": key(record) },
      shown.map((column) => cell(column, record)),
    );
  return h(
    "div.table",
    h("table", { "aria-label": label }, h("thead", h("tr", shown.map(heading))), h("tbody", records.map(row))),
  );
}

/**
 * The live list: one page at a time of a list of any length, whose rows hold still while somebody aims at one.
 * `load(after)` gives a page, and `whenEmpty(page)` what stands for none. `refresh` reads the page in view again;
 * `restart` goes back to the first, as after a change of filter.
 *
 * A list of stored text must not outlive what it lists, so a failure replaces it. A list that holds no such text
 * gives `onError` instead: its rows then stay through a failure, and a held row stays usable once it has left the page.
 */
export function pagedTable({ label, columns, load, whenEmpty, key = keyOf, onError, onHold }) {
  const content = h("div", loading());
  const heldNote = h(
    "p.padded.soft.small",
    { hidden: true },
    "The list has changed. It catches up when you move away from it.",
  );
  const rows = steadyRows(content, {
    keepsDeparted: Boolean(onError),
    onHold(held) {
      heldNote.hidden = !held;
      onHold?.(held);
    },
  });
  const position = h("span.soft.small");
  const previous = button("Previous", () => show(cursors.slice(0, -1)), { kind: "small", icon: "left" });
  const following = button("Next", () => show([...cursors, next]), { kind: "small", icon: "right" });
  const pager = h("nav.row.pager", { "aria-label": `Pages of ${label}`, hidden: true }, position, previous, following);
  let cursors = [null];
  let next = null;
  let latest = 0;

  async function show(wanted) {
    const turn = ++latest;
    if (wanted !== cursors) rows.release();
    cursors = wanted;
    try {
      const page = await load(wanted.at(-1));
      if (turn !== latest) return;
      if (!page.items.length && !page.next && wanted.length > 1) await show(wanted.slice(0, -1));
      else draw(page);
    } catch (error) {
      if (turn !== latest || isAbort(error)) return;
      if (onError) onError(error);
      else rows.draw(() => h("div.padded", failure(error, { actions: retryButton(() => show(wanted)) })));
    }
  }

  function draw(page) {
    next = page.next;
    previous.disabled = cursors.length === 1;
    following.disabled = !next;
    pager.hidden = previous.disabled && following.disabled;
    morph(position, `Page ${cursors.length}`);
    rows.draw(() => (page.items.length ? table(label, columns, page.items, key) : whenEmpty(page)));
  }

  show(cursors);
  return { element: h("div", content, pager, heldNote), refresh: () => show(cursors), restart: () => show([null]) };
}
