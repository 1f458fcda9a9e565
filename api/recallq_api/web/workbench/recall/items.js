/** The items of a context. */

import { button, linkButton } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { badge, notice } from "../../common/widgets.js";
import { nameOf, placeOf } from "../attribution.js";
import { openClaim } from "../claims/claim.js";
import { inspectEvidence } from "../evidence.js";
import { exploreLink } from "../graph/work.js";
import { qualifications } from "../qualifications.js";
import { ownerBadges } from "../scope.js";
import { CHANNELS } from "./settings.js";
import { witnessDrawing } from "./witness.js";

/**
 * `names` holds the position and name of every item of the answer so far, and gains these. `scopes` and `titles`
 * are from `detailsOf`, if they could be read, and `dimensions` are those that the recall named or asked all of.
 */
export function itemList(brain, items, { names, ...host }) {
  for (const item of items) names.set(item.id, { rank: names.size + 1, name: titleOf(item), item });
  return (
    items.length > 0 &&
    h(
      "ol.stack.plain.items",
      { "aria-label": "Items" },
      items.map((item) => itemCard(brain, item, names, host)),
    )
  );
}

function titleOf(item) {
  return item.claim ? "Claim" : nameOf(item.source);
}

function itemCard(brain, item, names, { settings, signal, scopes, titles, dimensions }) {
  const { source, claim } = item;
  const channels = item.channels.map((name) => badge(name, CHANNELS[name]?.tone, CHANNELS[name]?.meaning));
  const marks = [
    item.historical && badge("historical", "bad", "It has since been replaced or retired."),
    item.truncated && badge("excerpt", "neutral", "Only a part of the passage is quoted."),
    item.profile && badge("profile", "accent", "It is a line of the user's profile."),
    item.standing && badge("standing", "accent", "It comes with every recall in its scope."),
  ];
  const place = claim
    ? [`Supported by ${nameOf(source)}`, placeOf(source)].filter(Boolean).join(" · ")
    : placeOf(source);
  const scope = scopes?.get(item.id);
  const owner = item.kind !== "code" && (scope ? ownerBadges(scope, dimensions) : badge("scope not known", "warn"));
  const actions = [
    claim && button("Open claim", () => openClaim(brain, claim.id), { kind: "quiet small", icon: "claim" }),
    exploreLink(brain, item.id, settings),
    button("Inspect evidence", () => inspectEvidence(brain, source, signal), { kind: "small" }),
  ];
  return h(
    "li.card.item",
    { "data-item": item.id },
    h(
      "div.stack.tight.padded",
      h(
        "div.row",
        h("span.rank", names.get(item.id).rank),
        h("h3.grow", h("bdi", titleOf(item))),
        item.citation && h("code.soft", { title: "Its citation in the text" }, item.citation),
        h("span.difference"),
        marks,
        h("span.row.channels", channels),
      ),
      h("blockquote.stored", { class: item.kind === "code" && "mono", dir: "auto" }, item.text),
      claim && h("div.row", qualifications(claim)),
      claim?.conflicts?.length > 0 && conflictNotice(brain, claim, names),
      h("div.row", owner, h("span.soft.small.place", place), h("div.row", actions)),
    ),
    item.witness && witnessDrawing(item, names, titles),
  );
}

function conflictNotice(brain, claim, names) {
  const rivals = claim.conflicts.map((id) => {
    const shown = [...names.values()].find(({ item }) => item.claim?.id === id);
    return h(
      "div",
      linkButton(shown?.item.text ?? "A claim that is not in this context", () => openClaim(brain, id)),
    );
  });
  return notice("warn", "In conflict with:", rivals);
}
