/** A recall's settings: their fields, the request that they make, and why one cannot work. */

import { bytes, number } from "../../common/format.js";
import { Draft, group } from "../draft.js";
import {
  filterGroups,
  filterObjections,
  filterSummary,
  filtersOf,
  USUAL_WALK,
  walkGroup,
  walkObjections,
  walkOf,
  walkSummary,
} from "../filters.js";

export const CHANNELS = {
  exact: { tone: "good", meaning: "An identifier, title, path or symbol matched, or it was looked up." },
  lexical: { tone: "info", meaning: "Its words match the question’s." },
  semantic: { tone: "plum", meaning: "Its meaning is close to the question’s." },
  graph: { tone: "warn", meaning: "It was reached from another match." },
};
const MAX_QUERY_BYTES = 65_536;
const BUDGET = {
  limit: { label: "Most items", min: 1, max: 50, usual: 10 },
  context_bytes: { label: "Context bytes", min: 1024, max: 262_144, usual: 8192 },
};
const FORMATS = [
  ["text", "Text, for a prompt"],
  ["json", "JSON"],
];
const TOKENS = { label: "Context tokens", min: 256, max: 65_536 };
const LISTING_FILTERS = ["metadata", "where", "source_prefix", "occurred_from", "occurred_before"];
const LOOKUPS = [
  ["source", "Source"],
  ["claim", "Claim"],
  ["code", "Code fact"],
];

export function usualSettings() {
  return new Draft({
    ...USUAL_WALK,
    channels: Object.keys(CHANNELS),
    exact_kind: "source",
    source_diversity: true,
    excerpts: true,
    format: "text",
  });
}

/** The same but for the graph, which is the comparison that people most often want. */
export function counterpart(settings) {
  const { channels } = settings.values;
  const others = channels.filter((channel) => channel !== "graph");
  return new Draft({ ...settings.values, channels: others.length < channels.length ? others : [...others, "graph"] });
}

/** The question and its budget, which compared settings share. */
export function usualQuestion() {
  return new Draft({ query: "", limit: `${BUDGET.limit.usual}`, context_bytes: `${BUDGET.context_bytes.usual}` });
}

export function settingGroups(settings, question, brain) {
  const channels = Object.keys(CHANNELS).map((name) =>
    settings.among("channels", name, name[0].toUpperCase() + name.slice(1)),
  );
  const budget = Object.entries(BUDGET).map(([name, { label, min, max }]) =>
    question.text(name, label, { type: "number", min, max }),
  );
  const tokens = question.text("context_tokens", TOKENS.label, {
    type: "number",
    min: TOKENS.min,
    max: TOKENS.max,
    placeholder: "in place of bytes",
  });
  const preferences = [
    settings.flag("excerpts", "Excerpts, where whole passages do not fit"),
    settings.flag("source_diversity", "Prefer to cover more sources"),
    settings.flag("profile", "Add the user’s profile"),
    !brain.isPinned && settings.flag("explain", "Show the scores of all candidates"),
  ];
  return [
    group("Channels", [], [channels, settings.flag("partial", "Go on if one fails")]),
    walkGroup(settings),
    filterGroups(settings, brain),
    group("Exact lookup", [
      settings.choice("exact_kind", "Look up a", LOOKUPS),
      settings.text("exact_id", "With the ID"),
    ]),
    group("Why not?", [settings.text("expect", "IDs that you expect", { placeholder: "of sources or messages" })]),
    group("Context", [settings.choice("format", "Format", FORMATS), budget, tokens], preferences),
  ];
}

export function requestOf(settings, question) {
  const { channels, source_diversity, explain, partial, exact_kind, format, excerpts } = settings.values;
  const [query, exactId] = [question.string("query"), settings.string("exact_id")];
  return {
    query,
    ...filtersOf(settings),
    channels,
    graph: channels.includes("graph") ? walkOf(settings) : undefined,
    exact: exactId && { kind: exact_kind, id: exactId },
    limit: question.number("limit"),
    context_bytes: question.string("context_tokens") ? undefined : question.number("context_bytes"),
    context_tokens: question.number("context_tokens"),
    format,
    excerpts,
    source_diversity,
    explain,
    profile: settings.values.profile,
    expect: settings.list("expect"),
    on_channel_failure: partial ? "partial" : "refuse",
    iterative: query && {},
  };
}

export function settingObjections(settings, brain) {
  const { channels, mode, exact_kind } = settings.values;
  const walks = channels.includes("graph");
  const seeksNoClaim = settings.string("exact_id") && exact_kind !== "claim";
  return [
    !channels.length && "No channel is on. Tick at least one.",
    walks && channels.length === 1 && "The graph starts from what another channel finds. Tick Lexical or Semantic too.",
    mode.startsWith("strict") &&
      seeksNoClaim &&
      "This mode returns only claims, so the exact lookup would find nothing. Look up a claim, or pick another mode.",
    settings.values.profile &&
      !(settings.string("user_id") || brain.pin.user_id) &&
      "A profile is one user’s. Name the user under Scope.",
    ...(walks ? walkObjections(settings) : []),
    ...filterObjections(settings, brain),
  ].filter(Boolean);
}

export function questionObjections(question) {
  const size = new TextEncoder().encode(question.string("query")).length;
  const limits = { ...BUDGET, ...(question.string("context_tokens") && { context_tokens: TOKENS }) };
  const outOfRange = Object.entries(limits).filter(([name, { min, max }]) => {
    const value = question.number(name);
    return !(Number.isInteger(value) && value >= min && value <= max);
  });
  return [
    size > MAX_QUERY_BYTES && `The question is ${number(size)} bytes long. Cut it to ${number(MAX_QUERY_BYTES)}.`,
    ...outOfRange.map(
      ([, { label, min, max }]) => `“${label}” must be a whole number from ${number(min)} to ${number(max)}.`,
    ),
  ].filter(Boolean);
}

/** Whether it asks for anything: with no query, a recall lists a scope or a filter's matches, or looks one thing up. */
export function asksSomething(request, brain) {
  const isScoped = Object.keys(request.scope).length || brain.isPinned || request.for_all?.includes("user_id");
  return Boolean(request.query || request.exact || isScoped || LISTING_FILTERS.some((name) => request[name]));
}

export function settingSummary(settings) {
  const { channels, source_diversity, exact_kind, format, excerpts } = settings.values;
  const off = Object.keys(CHANNELS).filter((channel) => !channels.includes(channel));
  return [
    off.length > 0 && `Without ${off.join(", ")}`,
    ...(channels.includes("graph") ? walkSummary(settings) : []),
    ...filterSummary(settings),
    settings.string("exact_id") && `Look up ${exact_kind} ${settings.string("exact_id")}`,
    !source_diversity && "By rank alone",
    format === "json" && "As JSON",
    !excerpts && "No excerpts",
    settings.values.profile && "With the profile",
    settings.list("expect") && `Expects ${settings.list("expect").join(", ")}`,
  ].filter(Boolean);
}

export function budgetSummary(question) {
  const [limit, size] = [question.number("limit"), question.number("context_bytes")];
  return [
    limit > 0 && limit !== BUDGET.limit.usual && `Top ${limit}`,
    !question.string("context_tokens") && size > 0 && size !== BUDGET.context_bytes.usual && `Budget: ${bytes(size)}`,
    question.number("context_tokens") > 0 && `Budget: ${number(question.number("context_tokens"))} tokens`,
  ].filter(Boolean);
}
