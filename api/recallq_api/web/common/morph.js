/** Redrawing in place, so that the focus, a selection, a scroll position and a half-made click all outlive an update. */

import { fill } from "./dom.js";

/**
 * Makes an element's children look like these. A child with `data-key` is matched by it, any other by its place.
 * Of listeners, only a button's action is carried over.
 */
export function morph(element, ...children) {
  matchChildren(element, fill(document.createElement("div"), children));
}

/** They hold what the person has done to an element, which its model does not know. */
const KEPT_ATTRIBUTES = ["aria-busy", "open"];

const keyOf = (node) => node.dataset?.key;

function matchChildren(parent, model) {
  const wanted = [...model.childNodes];
  const keys = new Set(wanted.map(keyOf));
  const keyed = new Map();
  const plain = [];
  for (const node of [...parent.childNodes]) {
    if (keyOf(node) === undefined) plain.push(node);
    else if (keys.has(keyOf(node))) keyed.set(keyOf(node), node);
    else node.remove();
  }
  wanted.forEach((node, at) => {
    const present = keyOf(node) === undefined ? plain.shift() : keyed.get(keyOf(node));
    const kept = present?.nodeName === node.nodeName;
    if (kept) match(present, node);
    else present?.remove();
    const placed = kept ? present : node;
    if (parent.childNodes[at] !== placed) parent.insertBefore(placed, parent.childNodes[at] ?? null);
  });
  for (const node of plain) node.remove();
}

function match(node, model) {
  if (node.nodeType === Node.TEXT_NODE) {
    if (node.data !== model.data) node.data = model.data;
    return;
  }
  for (const name of node.getAttributeNames()) {
    if (!model.hasAttribute(name) && !KEPT_ATTRIBUTES.includes(name)) node.removeAttribute(name);
  }
  for (const { name, value } of model.attributes) {
    if (node.getAttribute(name) === value) continue;
    // The CSP forbids setting the attribute, but not the property.
    if (name === "style") node.style.cssText = value;
    else node.setAttribute(name, value);
  }
  node.onclick = model.onclick;
  matchChildren(node, model);
}
