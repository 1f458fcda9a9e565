/** Keeping a table's rows where they are while somebody aims at one, so that a click hits what it was meant for. */

import { h } from "./dom.js";
import { morph } from "./morph.js";

/** A finger does not hover, so after a touch the rows hold still for this long. */
const TOUCH_HOLD_MS = 4000;

/**
 * While the pointer is over `container` or the keyboard's focus is in it, rows are updated in place, and none is added,
 * removed or moved. `draw(build)` takes a function that gives the newest content. `onHold(held)` tells whether what is
 * shown differs from that. `keepsDeparted` leaves a row as it was once its record is no longer listed.
 */
export function steadyRows(container, { keepsDeparted, onHold }) {
  const pressed = new Set();
  let build = null;
  let pointing = false;
  let released = false;
  let touchTimer = null;

  function redraw() {
    if (!build) return;
    const model = build();
    const [present, wanted] = [container, model].map((each) => each.querySelector("tbody"));
    const aiming = pointing || container.querySelector(":focus-visible");
    const holds = Boolean(aiming && present && wanted && !released);
    if (!holds) pressed.clear();
    const differs = holds && keepPlaces(present, wanted);
    morph(container, model);
    onHold(differs);
  }

  /** Gives `wanted` the rows of `present`, in their order. Tells whether that changed it. */
  function keepPlaces(present, wanted) {
    const newest = new Map(Array.from(wanted.rows, (row) => [row.dataset.key, row]));
    const before = Array.from(present.rows);
    const differs = `${before.map((row) => row.dataset.key)}` !== `${[...newest.keys()]}`;
    wanted.replaceChildren(...before.map((row) => inPlaceOf(row, newest.get(row.dataset.key))));
    return differs;
  }

  function inPlaceOf(row, newer) {
    const wasPressed = pressed.has(row.dataset.key);
    if (!newer && (wasPressed || !keepsDeparted)) return departed(row);
    if (!newer) return copyOf(row);
    // Cancel must not turn into Retry under the pointer. If its job has ended, pressing it says so.
    const [buttons, newButtons] = [row, newer].map((each) => each.querySelector(".actions"));
    if (buttons && !wasPressed && buttons.textContent !== newButtons.textContent)
      newButtons.replaceWith(copyOf(buttons));
    newer.style.height = `${row.getBoundingClientRect().height}px`;
    return newer;
  }

  function point(now) {
    if (now === pointing) return;
    pointing = now;
    if (!now) redraw();
  }

  function onPointer({ type, pointerType }) {
    if (pointerType !== "touch") return point(type !== "pointerleave");
    point(true);
    clearTimeout(touchTimer);
    touchTimer = setTimeout(() => point(false), TOUCH_HOLD_MS);
  }

  for (const type of ["pointermove", "pointerdown", "pointerleave"]) container.addEventListener(type, onPointer);
  container.addEventListener(
    "focusout",
    ({ relatedTarget }) => container.contains(relatedTarget) || setTimeout(redraw),
  );
  container.addEventListener("click", ({ target }) =>
    pressed.add(target.closest(".actions button")?.closest("tr").dataset.key),
  );

  return {
    draw(newest) {
      build = newest;
      redraw();
      released = false;
    },
    /** Lets the next drawing through whole, because the person has asked for other rows. */
    release: () => (released = true),
  };
}

/** Takes the room of a row whose record has gone. */
function departed(row) {
  const cell = h("td.soft", { colspan: row.closest("table").tHead.rows[0].cells.length }, "No longer in this list");
  const style = { height: `${row.getBoundingClientRect().height}px` };
  return h("tr.departed", { "data-key": row.dataset.key, style }, cell);
}

/** A clone whose buttons still act. */
function copyOf(element) {
  const copy = element.cloneNode(true);
  const buttons = element.querySelectorAll("button");
  copy.querySelectorAll("button").forEach((each, at) => (each.onclick = buttons[at].onclick));
  return copy;
}
