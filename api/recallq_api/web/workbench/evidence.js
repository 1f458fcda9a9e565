/** Inspecting evidence: the version of a source that was cited, with the cited span highlighted. */

import { post } from "../common/api.js";
import { button } from "../common/controls.js";
import { h } from "../common/dom.js";
import { number, statedDate } from "../common/format.js";
import { facts } from "../common/widgets.js";
import { nameOf } from "./attribution.js";
import { propose } from "./claims/changes.js";
import { storedDrawer } from "./drawer.js";
import { openSource } from "./sources/source.js";
import { message } from "./sources/text.js";

const AROUND_BYTES = 16_384;

/** `source` is an item's attribution. The drawer closes when `owner` aborts. */
export function inspectEvidence(brain, source, owner) {
  const { id, version, revision, message_id, bytes } = source;

  async function render({ signal }) {
    const asked = { source_id: id, version, revision, message_id, bytes, around_bytes: AROUND_BYTES };
    const evidence = await post(brain.anyScope`/evidence`, asked, { signal });
    const actions = !source.path && [
      brain.canWrite && button("Propose a claim", () => propose(brain, source), { kind: "small", icon: "claim" }),
      button("Open the whole source", () => openSource(brain, id, version), { kind: "small", icon: "file" }),
    ];
    return [h("div.row.spread.top", citation(source), h("div.row", actions)), passage(source, evidence)];
  }

  // A claim may cite a whole conversation, in which there is no one span to show.
  if (!bytes || bytes[0] === bytes[1]) return openSource(brain, id, version);
  return storedDrawer(brain, `Evidence: ${nameOf(source)}`, render, { owner });
}

function citation(source) {
  return facts({
    Source: source.path ? `${source.repository}:${source.path}` : source.id,
    Version: source.version,
    Revision: source.revision,
    Message: source.message_id,
    Page: source.page,
    Slide: source.slide,
    Sheet: source.sheet,
    Occurred: source.occurred_at && statedDate(source.occurred_at),
    Span: `bytes ${source.bytes.map(number).join(" to ")}`,
  });
}

function passage(source, evidence) {
  const text = [evidence.before, h("mark", evidence.text), evidence.after];
  if (!source.message_id)
    return h("div.document.stored", { class: source.path && "mono", dir: "auto", tabindex: 0 }, text);
  const messages = [...evidence.messages_before, { ...source, text }, ...evidence.messages_after];
  return h(
    "div.document",
    { tabindex: 0 },
    messages.map((each) => message(each)),
  );
}
