/** What may be seen, and which graph is walked: the settings that a recall and the explorer share. */

import { dateTime, statedDate, words } from "../common/format.js";
import { group } from "./draft.js";
import { DIMENSIONS, forAllFields, scopeFields, scopeObjections, scopeOf } from "./scope.js";

const MODES = {
  investigation: "Investigation",
  strict_accepted: "Accepted claims only",
  strict_operational: "Verified claims only",
  history: "History",
};
export const USUAL_WALK = { mode: "investigation", kind: "", direction: "both", hops: "2" };
const MOMENTS = {
  occurred_from: "Occurred from",
  occurred_before: "Occurred before",
  knowledge_at: "As known at",
  fact_at: "As it held at",
};
/** When the service learnt something is shown in the reader's own zone. Stated dates are in UTC: see `statedDate`. */
const isStated = (name) => name !== "knowledge_at";
const KINDS = [
  ["", "Automatic"],
  ["knowledge", "Knowledge"],
  ["repository", "Repository"],
  ["combined", "Combined"],
];
const DIRECTIONS = [
  ["both", "Both ways"],
  ["out", "Outgoing"],
  ["in", "Incoming"],
];

export function filterGroups(draft, brain) {
  const narrowing = [
    draft.choice("mode", "Mode", Object.entries(MODES)),
    draft.text("collection", "Collection"),
    draft.text("speaker", "Speaker"),
    draft.text("metadata", "Metadata", { placeholder: '{"team": "infra"}' }),
    draft.text("where", "Where", { placeholder: '{"severity": {"$gte": 2}}' }),
    draft.text("source_prefix", "Source ID begins with"),
  ];
  const moments = Object.entries(MOMENTS).map(([name, label]) =>
    draft.text(name, label, {
      type: "datetime-local",
      step: 1,
      hint: isStated(name) ? "In UTC, as sources’ dates are" : "In your time zone",
    }),
  );
  const manifest = draft.text("manifest", "Manifest", { placeholder: "head" });
  return [
    group("Scope", [scopeFields(draft, brain.pin), manifest], forAllFields(draft, brain)),
    group("Filters", narrowing, [
      draft.flag("trusted_only", "Trusted sources only"),
      draft.flag("project_only", "Leave out what has no project"),
    ]),
    group("Time", moments),
  ];
}

export function walkGroup(draft) {
  return group("Graph", [
    draft.choice("kind", "Kind", KINDS),
    draft.choice("direction", "Direction", DIRECTIONS),
    draft.choice("hops", "Hops", ["1", "2", "3"]),
    draft.text("relations", "Relations", { placeholder: "all, or: mentions, calls" }),
  ]);
}

export function filtersOf(draft) {
  return {
    scope: scopeOf(draft),
    for_all: draft.values.for_all,
    manifest: draft.string("manifest"),
    mode: draft.values.mode,
    collection: draft.string("collection"),
    speaker: draft.string("speaker"),
    metadata: draft.object("metadata"),
    where: draft.object("where"),
    source_prefix: draft.string("source_prefix"),
    trusted_only: draft.values.trusted_only,
    project_only: draft.values.project_only,
    ...Object.fromEntries(Object.keys(MOMENTS).map((name) => [name, draft.moment(name, { utc: isStated(name) })])),
  };
}

export function walkOf(draft) {
  const { direction } = draft.values;
  return { kind: draft.string("kind"), direction, hops: draft.number("hops"), relations: draft.list("relations") };
}

/** Why these filters cannot work, each with what to do. */
export function filterObjections(draft, brain) {
  const filters = filtersOf(draft);
  const unfinished = Object.keys(MOMENTS).filter((name) => filters[name] && Number.isNaN(filters[name].getTime()));
  return [
    ...scopeObjections(draft, brain.requiredScope),
    (filters.mode === "history" || filters.knowledge_at) &&
      !brain.canReadHistory &&
      "Your token may not read old versions, as the History mode and “As known at” would. Ask an admin for one that may.",
    ...unfinished.map((name) => `“${MOMENTS[name]}” needs both a date and a time. Finish it, or clear it.`),
    filters.metadata === null && 'Metadata must be a JSON object, such as {"team": "infra"}.',
    filters.where === null && '“Where” must be a JSON object, such as {"severity": {"$gte": 2}}.',
    filters.occurred_from >= filters.occurred_before &&
      "Nothing can match: “Occurred before” must be later than “Occurred from”.",
    filters.mode === "strict_operational" &&
      !{ ...brain.pin, ...filters.scope }.environment &&
      "A claim is verified in one environment. Name it under Scope, or pick another mode.",
  ].filter(Boolean);
}

export function walkObjections(draft) {
  const several = draft.values.kind === "repository" && draft.list("repositories")?.length > 1;
  return several
    ? ["A repository graph covers one repository. Name only one under Scope, or pick the combined graph."]
    : [];
}

/** A few words for each filter that is set, to show while the panel is shut. */
export function filterSummary(draft) {
  const filters = filtersOf(draft);
  const dated = Object.keys(MOMENTS).filter((name) => filters[name] && !Number.isNaN(filters[name].getTime()));
  return [
    ...Object.entries(filters.scope).map(([name, value]) => `${DIMENSIONS[name]}: ${value}`),
    ...(filters.for_all ?? []).map((name) => `${DIMENSIONS[name]}: all`),
    ...["manifest", "collection", "speaker", "metadata", "where", "source_prefix"].map(
      (name) => draft.string(name) && `${words(name)}: ${draft.string(name)}`,
    ),
    ...dated.map((name) => `${MOMENTS[name]} ${(isStated(name) ? statedDate : dateTime)(filters[name])}`),
    filters.mode && filters.mode !== "investigation" && MODES[filters.mode],
    filters.trusted_only && "Trusted only",
    filters.project_only && "Only with a project",
  ].filter(Boolean);
}

export function walkSummary(draft) {
  const { kind, direction, hops, relations } = walkOf(draft);
  return [
    kind && `${kind} graph`,
    direction !== "both" && `${direction === "in" ? "Incoming" : "Outgoing"} edges`,
    hops !== 2 && (hops === 1 ? "1 hop" : `${hops} hops`),
    relations && `Relations: ${relations.map(words).join(", ")}`,
  ].filter(Boolean);
}

/** Names the graph that a walk of this kind used, for reading its status. */
export function graphChoice(kind, { scope, manifest }, brain) {
  const { environment, repositories } = { ...brain.pin, ...scope };
  const repository = kind === "repository" && repositories?.length === 1 ? repositories[0] : undefined;
  return { kind, repository, environment, manifest: manifest ?? (environment ? undefined : "head") };
}
