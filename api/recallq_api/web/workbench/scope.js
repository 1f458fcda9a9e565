/** Scopes: showing one, and asking for one. */

import { h } from "../common/dom.js";
import { badge } from "../common/widgets.js";

export const DIMENSIONS = {
  project: "Project",
  user_id: "User",
  agent_id: "Agent",
  session_id: "Session",
  environment: "Environment",
  repositories: "Repositories",
  areas: "Areas",
};
const LISTS = ["repositories", "areas"];

/** Only the dimensions that a scope names. */
export function namedIn(scope) {
  return Object.fromEntries(Object.entries(scope ?? {}).filter(([, value]) => value?.length));
}

export function scopeBadges(scope) {
  const named = Object.entries(namedIn(scope));
  const text = ([name, value]) => `${DIMENSIONS[name] ?? name}: ${[value].flat().join(", ")}`;
  return (
    named.length > 0 &&
    h(
      "span.row",
      named.map((entry) => badge(text(entry))),
    )
  );
}

/** A field for each dimension. One that the token is pinned to is shown, and cannot be changed. */
export function scopeFields(draft, pin = {}) {
  return Object.entries(DIMENSIONS).map(([name, label]) => {
    const free = { placeholder: LISTS.includes(name) ? "one, another" : null };
    const pinned = { disabled: true, value: [pin[name]].flat().join(", "), title: "Your token is pinned to this." };
    return draft.text(name, label, name in pin && !LISTS.includes(name) ? pinned : free);
  });
}

/** For each dimension that the brain requires, a way to say that it is left out on purpose. */
export function forAllFields(draft, brain) {
  return brain.requiredScope.map((name) => draft.among("for_all", name, `For every ${singular(name)}`));
}

export function scopeOf(draft) {
  const read = (name) => (LISTS.includes(name) ? draft.list(name) : draft.string(name));
  return namedIn(Object.fromEntries(Object.keys(DIMENSIONS).map((name) => [name, read(name)])));
}

export function scopeObjections(draft, brain) {
  const given = [...Object.keys(scopeOf(draft)), ...(draft.values.for_all ?? [])];
  const missing = brain.requiredScope.filter((name) => !given.includes(name)).map(singular);
  return missing.map(
    (name) => `This brain keeps each ${name}’s data apart. Name the ${name}, or tick “For every ${name}”.`,
  );
}

const singular = (name) => ({ repositories: "repository", areas: "area" })[name] ?? DIMENSIONS[name].toLowerCase();
