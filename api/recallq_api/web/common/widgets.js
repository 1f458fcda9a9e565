/** Small pieces that show a value or a state. A tone is accent, good, warn, bad, info, plum or neutral. */

import { h, isShown } from "./dom.js";
import { ago, dateTime } from "./format.js";
import { icon } from "./icons.js";

const NOTICE_ICONS = { good: "check", warn: "alert", bad: "alert" };

export function pageHeader(title, description, ...actions) {
  return h("header.page-header", h("div", h("h1", title), description && h("p", description)), h("div.row", actions));
}

/** A table sits flush in a card. Wrap anything else in `.padded`. */
export function card({ title, actions }, ...body) {
  return h("section.card", title && h("header", h("h2", title), h("div.row", actions)), body);
}

export function badge(text, tone = "neutral", title = null) {
  return h("span.badge", { "data-tone": tone, title }, text);
}

export function notice(tone, ...content) {
  const role = tone === "bad" ? "alert" : "status";
  return h("div.notice", { "data-tone": tone, role }, icon(NOTICE_ICONS[tone] ?? "info"), h("div.grow", content));
}

/** The service puts names in backticks. */
export function prose(text) {
  return text.split(/`([^`]+)`/).map((part, at) => (at % 2 ? h("code", part) : part));
}

/** What stands where there is nothing to show. `advice` says what to try. */
export function empty(iconName, title, advice, ...actions) {
  const buttons = actions.filter(isShown);
  return h(
    "div.empty",
    icon(iconName),
    h("h2", title),
    h("p", prose(advice)),
    buttons.length > 0 && h("div.row", buttons),
  );
}

export function loading(label = "Loading") {
  return h("div.empty", { role: "status" }, h("span.spinner"), h("p", `${label}…`));
}

export function stat(label, value, { note, tone } = {}) {
  return h("div.card.stat", { "data-tone": tone }, h("span", label), h("strong", value), note && h("span", note));
}

export function meter(label, value, most, tone = "accent") {
  const range = {
    role: "meter",
    "aria-label": label,
    "aria-valuenow": value,
    "aria-valuemin": 0,
    "aria-valuemax": most,
  };
  const width = `${Math.min(value / most || 0, 1) * 100}%`;
  return h("div.meter", { ...range, "data-tone": tone }, h("div", { style: { width } }));
}

/** Names and their values, from an object. A name with no value is left out. */
export function facts(values) {
  const shown = Object.entries(values).filter(([, value]) => isShown(value));
  return h(
    "dl.facts",
    shown.map(([name, value]) => [h("dt", name), h("dd", value)]),
  );
}

export function when(moment) {
  return h("time.nowrap", { datetime: moment, title: moment && dateTime(moment) }, ago(moment));
}
