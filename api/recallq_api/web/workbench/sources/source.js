/** One source: a version's text and labels, its other versions, and what a writer can do to it. */

import { get, post, put, resultOf } from "../../common/api.js";
import { button, field, select } from "../../common/controls.js";
import { confirmDialog, formDialog } from "../../common/dialogs.js";
import { h } from "../../common/dom.js";
import { bytes, dateTime, shorten, statedDate } from "../../common/format.js";
import { badge, facts, notice } from "../../common/widgets.js";
import { storedDrawer } from "../drawer.js";
import { countErasure, erase } from "../erasure.js";
import { scopeBadges } from "../scope.js";
import { writeVersion } from "./note.js";
import { sourceText } from "./text.js";

const VERSIONS_AT_ONCE = 100;
const STATE_TONES = { searchable: "good", indexing: "info", retired: "warn" };
const WITHHELD = "A rejected claim cites it. Take the rejection back, under Claims, to have all of it recalled again.";

export function stateBadges({ state, withheld, standing }) {
  return h(
    "span.row",
    withheld ? badge("passages withheld", "warn", WITHHELD) : badge(state, STATE_TONES[state]),
    standing && badge("standing", "accent", "It comes with every recall in its scope"),
  );
}

/** Without a `version`, the newest. */
export function openSource(brain, id, version) {
  const readState = (signal) => brain.newest([id], signal);
  let versions = { items: [], next: null };

  async function readVersions(signal) {
    const page = await get(brain.anyScope`/versions/${id}`, {
      query: { after: versions.next, limit: VERSIONS_AT_ONCE },
      signal,
    });
    Object.assign(versions, { items: [...versions.items, ...page.items], next: page.next });
  }

  async function render({ signal, redraw, close }) {
    const [newest] = await readState(signal);
    const source = await get(brain.anyScope`/sources/${id}`, { query: { version }, signal });
    if (!brain.canReadHistory) versions = { items: [newest], next: null };
    else if (newest.version !== versions.items[0]?.version) {
      versions = { items: [], next: null };
      await readVersions(signal);
    }
    const canChange = brain.canChange(newest.scope);

    async function showVersion({ target }) {
      if (target.value === "older") await readVersions(signal);
      else version = target.value;
      await redraw();
    }

    async function eraseMessage(message) {
      const loss = "It is removed from every version of this conversation.";
      if (
        await erase({
          what: "the message",
          name: message.text,
          loss,
          counted: await countErasure(brain, { kind: "message", id: message.id, source_id: id }),
          url: brain.anyScope`/messages/${message.id}`,
          query: { source_id: id },
        })
      )
        await redraw();
    }

    async function editMessage(message) {
      // A form would send each line break as CR LF.
      const box = h("textarea", { rows: 8, dir: "auto" }, message.text);
      const url = brain.anyScope`/sources/${id}/messages/${message.id}`;
      const action = async () => resultOf(await put(url, { text: box.value }));
      const hint = "The old text stays in history. To be rid of it, erase the message.";
      if (await formDialog({ title: "Edit the message", verb: "Save", action }, field("Text", box, hint)))
        await showNewest();
    }

    function showNewest() {
      version = undefined;
      return redraw();
    }

    async function toggleStanding() {
      await brain.run(brain.anyScope`/sources/${id}/standing`, { standing: !newest.standing });
      await showNewest();
    }

    const canEdit = source.version === newest.version && newest.state !== "retired";
    const documentActions = [
      button("New version", async () => (await writeVersion(brain, source)) && showNewest(), {
        kind: "small",
        icon: "pen",
      }),
      canEdit && button(newest.standing ? "Unmark as standing" : "Mark as standing", toggleStanding, { kind: "small" }),
    ];
    const messageAction = (message) => [
      canEdit && button("Edit this message", () => editMessage(message), { kind: "quiet small square", icon: "pen" }),
      button("Erase this message", () => eraseMessage(message), { kind: "quiet small square", icon: "trash" }),
    ];
    return [
      source.title && h("h1", { dir: "auto" }, source.title),
      h(
        "div.row.spread",
        h("div.row", versionMenu(source, versions, showVersion), stateBadges(source)),
        canChange && h("div.row", source.kind === "document" && documentActions, writerActions(brain, newest, close)),
      ),
      source.withheld && notice("warn", WITHHELD),
      labels(source),
      sourceText(source, canChange ? messageAction : null),
    ];
  }

  return storedDrawer(brain, "Source", render, { readState });
}

function versionMenu(source, { items, next }, onchange) {
  const listed = items.some(({ version }) => version === source.version) ? items : [...items, source];
  const choices = listed.map(({ version, written_at }) => [
    `${version}`,
    `Version ${version}, ${dateTime(written_at)}`,
  ]);
  if (next) choices.push(["older", "List older versions…"]);
  return select("version", choices, { value: `${source.version}`, "aria-label": "Version", onchange });
}

function writerActions(brain, { id, title, state }, close) {
  async function retire() {
    const text = "It leaves recall, and stays in history. Adding it again brings it back.";
    const action = () => post(brain.anyScope`/sources/${id}/retire`);
    if (
      await confirmDialog({
        title: `Retire “${shorten(title || id, 80)}”?`,
        text,
        verb: "Retire",
        danger: false,
        action,
      })
    )
      close();
  }

  async function eraseSource() {
    const loss =
      "All its versions are removed, with all that was derived from them and any claim that rests on it alone.";
    const counted = await countErasure(brain, { kind: "source", id });
    if (await erase({ what: "the source", name: title || id, loss, counted, url: brain.anyScope`/sources/${id}` }))
      close();
  }

  return [
    state !== "retired" && button("Retire", retire, { kind: "small" }),
    button("Erase", eraseSource, { kind: "small", icon: "trash" }),
  ];
}

function labels(source) {
  return facts({
    ID: source.id,
    Size: bytes(source.bytes),
    Occurred: source.occurred_at && statedDate(source.occurred_at),
    Expires: source.expires_at && dateTime(source.expires_at),
    Collection: source.collection,
    Scope: scopeBadges(source.scope) || "None: it is shared",
    Origin: source.origin,
    Trusted: source.trusted && "Yes",
    Aliases: source.aliases.join(", "),
    Relations:
      source.relations.length > 0 &&
      source.relations.map(({ subject, relation, object }) => h("div", `${subject} → ${relation} → ${object}`)),
    Metadata: Object.keys(source.metadata).length > 0 && h("code", JSON.stringify(source.metadata)),
  });
}
