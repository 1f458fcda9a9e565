/** Where a text comes from, in words. */

import { statedDate } from "../common/format.js";

export function nameOf(source) {
  return source.symbol || source.title || source.path || source.id;
}

/** What places it, beyond its name. */
export function placeOf(source) {
  const [first, last] = source.lines ?? [];
  const paged = source.page || source.slide || source.sheet;
  const address = source.path ? `${source.repository}:${source.path}` : source.id;
  return [
    address !== nameOf(source) && address,
    source.revision && `at ${shortId(source.revision)}`,
    source.version > 1 && `version ${source.version}`,
    source.heading,
    source.page && `page ${source.page}`,
    source.slide && `slide ${source.slide}`,
    source.sheet && `sheet ${source.sheet}`,
    first && !paged && !source.message_id && (first === last ? `line ${first}` : `lines ${first}–${last}`),
    source.speaker,
    source.occurred_at && statedDate(source.occurred_at),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** The beginning of a digest. Any other name stays whole. */
export function shortId(id) {
  return /^([a-z]+_)?[0-9a-f]{16,}$/.test(id) ? id.slice(0, id.indexOf("_") + 11) : id;
}
