/** A user's profile as a model gets it, and the lines that are hidden from it. */

import { getAll, put } from "../../common/api.js";
import { linkButton } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { statedDate } from "../../common/format.js";
import { pagedTable } from "../../common/tables.js";
import { badge, empty } from "../../common/widgets.js";
import { changeButton, openClaim } from "../claims/claim.js";
import { openSource } from "../sources/source.js";

const placeOf = (line) => JSON.stringify([line.source_id, line.message_id ?? null]);

export function profileTable(brain, user, signal) {
  const marksUrl = brain.anyScope`/profile/marks`;

  async function load() {
    const forAll = brain.requiredScope.filter((name) => name !== "user_id");
    const recall = { profile: true, scope: { user_id: user }, for_all: forAll, format: "text", standing_share: 0 };
    const [result, marked] = await Promise.all([
      brain.run(brain.url`/recalls`, recall, { signal }),
      getAll(marksUrl, { query: { user_id: user }, signal }),
    ]);
    const marks = new Map(marked.map((line) => [placeOf(line), line.mark]));
    const lines = result.context.items.map(({ id, text, claim, source }) => {
      const line = { id, text, claim, source_id: source.id, message_id: source.message_id, at: source.occurred_at };
      return claim ? line : { ...line, mark: marks.get(placeOf(line)) };
    });
    const shown = new Set(lines.filter((line) => !line.claim).map(placeOf));
    return { items: [...lines, ...marked.filter((line) => !shown.has(placeOf(line)))] };
  }

  function actions({ source_id, message_id, mark: now }) {
    const action = (label, mark) =>
      changeButton(label, () => put(marksUrl, { source_id, message_id, mark }, { query: { user_id: user } }), list.refresh);
    if (now === "hidden") return action("Show again", null);
    return [now === "pinned" ? action("Unpin", null) : action("Pin", "pinned"), action("Hide", "hidden")];
  }

  const open = (line) => (line.claim ? openClaim(brain, line.claim.id) : openSource(brain, line.source_id));
  const state = ({ claim, mark }) => (claim ? badge("claim") : mark && badge(mark, mark === "pinned" ? "accent" : "neutral"));
  const list = pagedTable({
    label: "Profile",
    columns: [
      { title: "Line", class: "wide", cell: (line) => linkButton(h("bdi", line.text), () => open(line)) },
      { title: "State", cell: state },
      { title: "Said", class: "number", cell: (line) => line.at && statedDate(line.at) },
      brain.canWrite && { class: "actions", cell: (line) => !line.claim && actions(line) },
    ],
    key: (line) => line.id ?? placeOf(line),
    load,
    whenEmpty: () => empty("user", "No profile yet", "Nothing that this user has said seems to last."),
  });
  return list;
}
