/** What a context leaves out to spare its budget, and is read from the sources and claims. */

import { get } from "../../common/api.js";

/** Ten IDs of the greatest length, escaped, still fit in an address. */
const IDS_AT_ONCE = 10;

/**
 * Gives each item's scope by the item's ID, and the `titles` of the sources on the graph's paths by theirs. Code has no
 * scope here: its repository is in its attribution.
 */
export async function detailsOf(brain, items, signal) {
  const fragments = items.filter((item) => item.kind === "fragment");
  const stops = items.flatMap(({ witness }) => (witness ? [witness.anchor, ...witness.path.map(({ to }) => to)] : []));
  const passed = stops.filter((stop) => stop && !stop.symbol).map((stop) => stop.source);
  const ids = [...new Set([...fragments.map((item) => item.source.id), ...passed])];
  const sources = new Map();
  for (let at = 0; at < ids.length; at += IDS_AT_ONCE) {
    for (const source of await brain.newest(ids.slice(at, at + IDS_AT_ONCE), signal)) sources.set(source.id, source);
  }

  async function scopeOf({ claim, source }) {
    return claim ? (await get(brain.anyScope`/claims/${claim.id}`, { signal })).scope : sources.get(source.id)?.scope;
  }

  const owned = items.filter((item) => item.kind !== "code");
  return {
    scopes: new Map(await Promise.all(owned.map(async (item) => [item.id, await scopeOf(item)]))),
    titles: new Map(Array.from(sources.values(), ({ id, title }) => [id, title || id])),
  };
}
