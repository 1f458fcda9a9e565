/** Whose each item is. A context leaves scopes out to spare its budget, so they are read from the sources and claims. */

import { get } from "../../common/api.js";

/** Ten IDs of the greatest length, escaped, still fit in an address. */
const IDS_AT_ONCE = 10;

/** Gives each item's scope by the item's ID. Code has none here: its repository is in its attribution. */
export async function scopesOf(brain, items, signal) {
  const fragments = items.filter((item) => item.kind === "fragment");
  const ids = [...new Set(fragments.map((item) => item.source.id))];
  const ofSources = new Map();
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    for (const { id, scope } of await brain.newest(ids.slice(at, at + IDS_AT_ONCE), signal)) ofSources.set(id, scope);
  }

  async function scopeOf({ claim, source }) {
    return claim ? (await get(brain.anyScope`/claims/${claim.id}`, { signal })).scope : ofSources.get(source.id);
  }

  const owned = items.filter((item) => item.kind !== "code");
  return new Map(await Promise.all(owned.map(async (item) => [item.id, await scopeOf(item)])));
}
