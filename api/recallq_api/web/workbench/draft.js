/** What a person has typed into a form, kept apart from its controls so that it outlives them. */

import { checkbox, field, input, select } from "../common/controls.js";
import { h } from "../common/dom.js";

/** A date or a number that is half typed. The browser gives it as empty, which would silently drop a filter. */
const UNFINISHED = "\0unfinished";

export class Draft {
  onChange = () => {};

  constructor(values = {}) {
    // No new control can show what was half typed, so it must not go on objecting unseen.
    const shown = Object.entries(structuredClone(values)).filter(([, value]) => value !== UNFINISHED);
    this.values = Object.fromEntries(shown);
  }

  set(name, value) {
    if (value === (this.values[name] ?? "")) return;
    this.values[name] = value;
    this.onChange();
  }

  string(name) {
    return this.values[name]?.trim() || undefined;
  }

  list(name) {
    const parts = (this.values[name] ?? "")
      .split(",")
      .map((part) => part.trim())
      .filter(Boolean);
    return parts.length ? parts : undefined;
  }

  /** NaN if it is unfinished. */
  number(name) {
    return this.string(name) && Number(this.values[name]);
  }

  /** Typed in the browser's own time zone, or in `utc`. An invalid Date if it is unfinished. */
  moment(name, { utc = false } = {}) {
    return this.string(name) && new Date(`${this.values[name]}${utc ? "Z" : ""}`);
  }

  /** Null if it is not a JSON object. */
  object(name) {
    if (!this.string(name)) return undefined;
    try {
      const parsed = JSON.parse(this.values[name]);
      return typeof parsed === "object" && !Array.isArray(parsed) ? parsed : null;
    } catch {
      return null;
    }
  }

  text(name, label, { hint, ...attributes } = {}) {
    const read = ({ target }) => this.set(name, target.validity.badInput ? UNFINISHED : target.value);
    if (this.values[name] === UNFINISHED) this.set(name, "");
    const listeners = { oninput: read, onblur: read, onkeydown: read };
    return field(label, input(name, { value: this.values[name], ...listeners, ...attributes }), hint);
  }

  choice(name, label, choices, hint) {
    const onchange = ({ target }) => this.set(name, target.value);
    return field(label, select(name, choices, { value: this.values[name], onchange }), hint);
  }

  flag(name, label) {
    return checkbox(name, label, {
      checked: this.values[name],
      onchange: ({ target }) => this.set(name, target.checked),
    });
  }

  /** A checkbox for one member of a list. */
  among(name, member, label) {
    const others = () => (this.values[name] ?? []).filter((each) => each !== member);
    const onchange = ({ target }) => this.set(name, target.checked ? [...others(), member] : others());
    return checkbox(name, label, { checked: this.values[name]?.includes(member), onchange });
  }
}

/** Some fields under a name, with their checkboxes in a row below. */
export function group(legend, fields, checks = []) {
  const boxes = checks.flat().filter(Boolean);
  return h(
    "fieldset.group",
    h("legend", legend),
    h("div.stack.tight", fields.length > 0 && h("div.fields", fields), boxes.length > 0 && h("div.row.checks", boxes)),
  );
}
