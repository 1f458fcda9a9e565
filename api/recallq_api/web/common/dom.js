/** Building elements. A string is always text: nothing here parses HTML, and the pages' CSP forbids it. */

const SVG = "http://www.w3.org/2000/svg";
const PROPERTIES = new Set(["value", "checked"]);

/**
 * `h("a.button.small", {href, onclick}, "Open")`. The attributes are optional. Children may be nested arrays, and
 * null, undefined, false and "" are left out. `style` is an object, because the CSP forbids the attribute.
 */
export function h(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElement(tag), classes, rest);
}

export function svg(selector, ...rest) {
  const [tag, ...classes] = selector.split(".");
  return build(document.createElementNS(SVG, tag), classes, rest);
}

/** Replaces an element's children. */
export function fill(element, ...children) {
  const fragment = new DocumentFragment();
  for (const child of children.flat(Infinity)) if (isShown(child)) fragment.append(child);
  element.replaceChildren(fragment);
  return element;
}

export function isShown(value) {
  return value !== null && value !== undefined && value !== false && value !== "";
}

let lastId = 0;

export function uniqueId() {
  return `id-${++lastId}`;
}

function build(element, classes, rest) {
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  if (classes.length) element.classList.add(...classes);
  // Children first: a select takes a value only once it has its options.
  if (rest.length) fill(element, rest);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== null && value !== undefined) set(element, name, value);
  }
  return element;
}

function set(element, name, value) {
  if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
  else if (name === "class") element.classList.add(...(value || "").split(" ").filter(Boolean));
  else if (name === "style") for (const entry of Object.entries(value)) element.style.setProperty(...entry);
  else if (PROPERTIES.has(name)) element[name] = value;
  else if (typeof value === "boolean" && !name.startsWith("aria-")) element.toggleAttribute(name, value);
  else element.setAttribute(name, value);
}
