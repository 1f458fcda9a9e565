/** Whose each item is. A context leaves scopes out to spare its budget, so they are read from the sources and claims. */

import { get } from "../../common/api.js";

/** Ten IDs of the greatest length, escaped, still fit in an address. */
const IDS_AT_ONCE = 10;

/** Gives each item's scope by the item's ID. Code has none here: its repository is in its attribution. */
export async function scopesOf(brain, items, signal) {
  const fragments = items.filter((item) => item.kind === "fragment");
  const newest = await newestVersions(brain, [...new Set(fragments.map((item) => item.source.id))], signal);
  const older = new Map();

  async function scopeOf({ claim, source: { id, version } }) {
    if (claim) return (await get(brain.url`/claims/${claim.id}`, { signal })).scope;
    if (newest.get(id)?.version === version) return newest.get(id).scope;
    const key = `${version} ${id}`;
    if (!older.has(key))
      older.set(key, get(brain.url`/versions/${id}`, { query: { after: version + 1, limit: 1 }, signal }));
    return (await older.get(key)).items[0]?.scope;
  }

  const owned = items.filter((item) => item.kind !== "code");
  return new Map(await Promise.all(owned.map(async (item) => [item.id, await scopeOf(item)])));
}

async function newestVersions(brain, ids, signal) {
  const found = new Map();
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    const page = await get(brain.url`/sources`, { query: { source_ids: ids.slice(at, at + IDS_AT_ONCE) }, signal });
    for (const source of page.items) found.set(source.id, source);
  }
  return found;
}
