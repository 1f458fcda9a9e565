/** Scopes: showing one, and asking for one. */

import { get } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { badge, notice } from "../common/widgets.js";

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
/** The dimensions that say whose a source is. The others also choose code, so no source need have them. */
const SINGLE_OWNERS = ["project", "user_id", "agent_id", "session_id"];

/** Only the dimensions that a scope names. */
export function namedIn(scope) {
  return Object.fromEntries(Object.entries(scope ?? {}).filter(([, value]) => value?.length));
}

/** Whether a scope has every dimension of `wider`, and no value in them that `wider` lacks. */
export function isWithin(scope, wider) {
  return Object.entries(namedIn(wider)).every(
    ([name, allowed]) =>
      scope?.[name]?.length && [scope[name]].flat().every((value) => [allowed].flat().includes(value)),
  );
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

/** Whose something is, also where it is nobody's: it is then shared along each of the dimensions `asked` that it lacks. */
export function ownerBadges(scope, asked) {
  const own = namedIn(scope);
  const lacking = asked.filter((name) => !(name in own));
  const meaning = "What has no value for a dimension is seen by every recall, whichever value it names.";
  const shared = lacking.length > 0 && badge(`Shared: no ${lacking.map(singular).join(", no ")}`, "info", meaning);
  return [shared, scopeBadges(own)];
}

/** A notice for each value of a scope that no source has. Such a scope sees only what is shared, as a mistyped one does. */
export async function unknownScopeNotices(brain, scope, signal) {
  const asked = Object.entries(scope).filter(([name]) => SINGLE_OWNERS.includes(name) && !(name in brain.pin));
  const notices = asked.map(async ([name, value]) => {
    const { items } = await get(brain.anyScope`/sources`, {
      query: { [name]: value, shared: false, limit: 1 },
      signal,
    });
    const lead = h("strong", `No source has the ${singular(name)} “${value}”. `);
    return (
      !items.length && notice("warn", lead, "Only shared ones are searched. Check its spelling, and its capitals.")
    );
  });
  return Promise.all(notices);
}

/** A field for each dimension. One that the token is pinned to is shown, and cannot be changed. */
export function scopeFields(draft, pin = {}) {
  return Object.entries(DIMENSIONS).map(([name, label]) => {
    const free = { placeholder: LISTS.includes(name) ? "one, another" : null };
    const pinned = {
      disabled: true,
      value: [pin[name]].flat().join(", "),
      title: "This is fixed, by your token or by what is cited.",
    };
    return draft.text(name, label, name in pin && !LISTS.includes(name) ? pinned : free);
  });
}

/** For the user, and each dimension that the brain requires, a way to say that it is left out on purpose. */
export function forAllFields(draft, brain) {
  return brain.openToAll.map((name) => draft.among("for_all", name, `For every ${singular(name)}`));
}

/** Says that users' items were left out. Its button ticks “For every user” in each of the `drafts`, and calls `again`. */
export function usersLeftOutNotice(verb, drafts, again) {
  function forEveryUser() {
    for (const draft of drafts) draft.set("for_all", [...new Set(draft.values.for_all).add("user_id")]);
    return again();
  }

  const text = h("span", h("strong", "Users’ own items were left out. "), "Name a user under Options to see theirs.");
  return notice("info", h("div.row.spread", text, button(`${verb} for every user`, forEveryUser, { kind: "small" })));
}

export function scopeOf(draft) {
  const read = (name) => (LISTS.includes(name) ? draft.list(name) : draft.string(name));
  return namedIn(Object.fromEntries(Object.keys(DIMENSIONS).map((name) => [name, read(name)])));
}

/** `implied` is a scope that holds without being typed. */
export function scopeObjections(draft, required, implied = {}) {
  const given = [...Object.keys({ ...implied, ...scopeOf(draft) }), ...(draft.values.for_all ?? [])];
  const missing = required.filter((name) => !given.includes(name)).map(singular);
  return missing.map(
    (name) => `This brain keeps each ${name}’s data apart. Name the ${name}, or tick “For every ${name}”.`,
  );
}

const singular = (name) => ({ repositories: "repository", areas: "area" })[name] ?? DIMENSIONS[name].toLowerCase();
