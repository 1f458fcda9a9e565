/** Tables. A column is `{title, cell: (row) => content, class}`; the classes `number` and `actions` align to the end. */

import { isAbort } from "./api.js";
import { button } from "./controls.js";
import { fill, h } from "./dom.js";
import { failure, loading } from "./widgets.js";

export function table(label, columns, rows) {
  const shown = columns.filter(Boolean);
  const heading = (column) =>
    h("th", { scope: "col", class: column.class }, column.title ?? h("span.unseen", "Actions"));
  const cell = (column, row) =>
    h("td", { class: column.class }, column.class === "actions" ? h("div.row", column.cell(row)) : column.cell(row));
  const body = rows.map((row) =>
    h(
      "tr",
      shown.map((column) => cell(column, row)),
    ),
  );
  return h("div.table", h("table", { "aria-label": label }, h("thead", h("tr", shown.map(heading))), h("tbody", body)));
}

/**
 * One page at a time of a list of any length. `load(after)` gives a page, and `whenEmpty()` what stands for none.
 * `refresh` reads the page in view again; `restart` goes back to the first, as after a change of filter.
 */
export function pagedTable({ label, columns, load, whenEmpty }) {
  const content = h("div", loading());
  const position = h("span.soft.small");
  const previous = button("Previous", () => show(cursors.slice(0, -1)), { kind: "small", icon: "left" });
  const following = button("Next", () => show([...cursors, next]), { kind: "small", icon: "right" });
  const pager = h("nav.row.pager", { "aria-label": `Pages of ${label}`, hidden: true }, position, previous, following);
  let cursors = [null];
  let next = null;
  let drawn = null;
  let latest = 0;

  async function show(wanted) {
    const turn = ++latest;
    cursors = wanted;
    try {
      const page = await load(wanted.at(-1));
      if (turn !== latest) return;
      if (!page.items.length && wanted.length > 1) await show(wanted.slice(0, -1));
      else draw(page);
    } catch (error) {
      if (turn !== latest || isAbort(error)) return;
      drawn = null;
      fill(
        content,
        h(
          "div.padded.stack",
          failure(error),
          h(
            "div",
            button("Try again", () => show(wanted)),
          ),
        ),
      );
    }
  }

  function draw(page) {
    next = page.next;
    previous.disabled = cursors.length === 1;
    following.disabled = !next;
    pager.hidden = previous.disabled && following.disabled;
    position.textContent = `Page ${cursors.length}`;
    // Drawing the same rows again would drop the focus and any selected text.
    const rows = JSON.stringify(page.items);
    if (rows !== drawn || !page.items.length)
      fill(content, page.items.length ? table(label, columns, page.items) : whenEmpty());
    drawn = rows;
  }

  show(cursors);
  return { element: h("div", content, pager), refresh: () => show(cursors), restart: () => show([null]) };
}
