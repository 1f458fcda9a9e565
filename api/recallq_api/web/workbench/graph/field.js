/** The field for one end of a walk, which suggests names as the person types. */

import { isAbort, Problem } from "../../common/api.js";
import { input } from "../../common/controls.js";
import { fill, h, uniqueId } from "../../common/dom.js";
import { shorten, words } from "../../common/format.js";
import { labelOf } from "./scene.js";

const TYPING_PAUSE_MS = 250;
const LEAST_TYPED = 2;

/** Takes a typed name, or a vertex, of which it shows the label and sends the ID. `suggest(text, signal)` gives vertices. */
export function vertexField(label, placeholder, suggest) {
  const list = h("ul.plain.suggestions", {
    id: uniqueId(),
    role: "listbox",
    "aria-label": `Names for the ${label.toLowerCase()}`,
    hidden: true,
  });
  const combobox = { role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id, "aria-expanded": false };
  const box = input(label, {
    "aria-label": label,
    placeholder,
    ...combobox,
    oninput,
    onkeydown,
    onblur: () => offer([]),
  });
  let picked = null;
  let offered = [];
  let active = -1;
  let timer = null;
  let lookup = new AbortController();

  function oninput() {
    picked = null;
    offer([]);
    if (box.value.trim().length >= LEAST_TYPED) timer = setTimeout(look, TYPING_PAUSE_MS);
  }

  async function look() {
    lookup = new AbortController();
    try {
      offer(await suggest(box.value.trim(), lookup.signal));
    } catch (error) {
      // The name can still be typed out, and drawing it reports what is wrong.
      if (!(error instanceof Problem || isAbort(error))) throw error;
    }
  }

  /** Also ends any look-up that is under way. */
  function offer(vertices) {
    clearTimeout(timer);
    lookup.abort();
    offered = vertices;
    const option = (vertex) =>
      h(
        "li.row.spread",
        // The field must keep the focus, or the list would close before the click.
        { id: uniqueId(), role: "option", onmousedown: (event) => event.preventDefault(), onclick: () => pick(vertex) },
        h("bdi.grow.clip", labelOf(vertex)),
        h("span.soft.small", vertex.source?.path ?? words(vertex.kind)),
      );
    fill(list, vertices.map(option)).hidden = !vertices.length;
    box.ariaExpanded = String(vertices.length > 0);
    activate(-1);
  }

  function activate(at) {
    active = at;
    [...list.children].forEach((option, place) => (option.ariaSelected = String(place === at)));
    box.setAttribute("aria-activedescendant", list.children[at]?.id ?? "");
  }

  function onkeydown(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step && offered.length) {
      event.preventDefault();
      activate(active + step < 0 ? offered.length - 1 : (active + step) % offered.length);
    } else if (event.key === "Enter" && active >= 0) pick(offered[active]);
    else if (event.key === "Enter" || event.key === "Escape") offer([]);
  }

  function set(text, id = null) {
    [box.value, picked] = [text, id];
    offer([]);
  }

  const pick = (vertex) => set(shorten(labelOf(vertex), 80), vertex.id);

  return {
    element: h("div.vertex-field", box, list),
    focus: () => box.focus(),
    set,
    pick,
    /** Drops what came from the brain, and leaves what the person typed. */
    forget: () => set(picked ? "" : box.value),
    typed: () => (picked ? null : box.value.trim()),
    value: () => picked ?? box.value.trim(),
  };
}
