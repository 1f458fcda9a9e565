/** What the graph view keeps for Back and for a reload, and the link that opens it on a recalled item. */

import { h } from "../../common/dom.js";
import { USUAL_WALK } from "../filters.js";

/**
 * Gives `{options, link, typed, drawing}`. `options` are the form's values, and `link` is the item that the address
 * named when they were set. `typed` has the two ends that were last drawn: null for a vertex that was picked, whose name
 * is stored text. `drawing`, if any, has the IDs of its `jobs`, the brain's state `since` and when it `expiresAt`.
 */
export function keptWork(brain) {
  return brain.kept("graph") ?? { options: USUAL_WALK };
}

export function keepWork(brain, work) {
  brain.keep("graph", work);
}

/** The recall's scope and filters go along, but not in the address: they would enter the browser's history. */
export function exploreLink(brain, item, settings) {
  const onclick = () => keepWork(brain, { options: settings.values, link: item });
  return h("a.button.quiet.small", { href: brain.address("graph", { start: item }), onclick }, "Explore");
}
