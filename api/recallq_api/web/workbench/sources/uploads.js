/** Sending files a batch at a time, and the list that shows how each fares. */

import { Problem, resultOf } from "../../common/api.js";
import { button } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { bytes, count } from "../../common/format.js";
import { badge, card, meter, prose } from "../../common/widgets.js";
import { listsOfExport, namesakes, reasonToHold } from "./screening.js";
import { asSent, asSentence, sendFiles } from "./sending.js";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const BATCH = { files: 20, bytes: 8 * 1024 * 1024 };
const NAMESAKES_OFFERED = 5;
/** How the service ends what it says of something that was erased. The page has a button for that. */
const REVIVE = /; to bring it back, use `revive`/;
const UNFINISHED = ["waiting", "sending", "indexing"];
const INDEXED = ["created", "updated", "unchanged"];
const ASKING_FOR = { secrets: "allow_secrets", private: "include_private" };
const STATES = {
  created: ["added", "good"],
  updated: ["updated", "good"],
  refused: ["not added", "bad"],
  held: ["held back", "warn"],
  unknown: ["not known", "warn"],
  sending: ["sending", "info"],
  indexing: ["indexing", "info"],
};

/** It lasts as long as the page, so files go on being sent, and failures stay listed, while another view is open. */
export class Uploads {
  onProgress = () => {};
  #brain;
  #entries = [];
  #queue = Promise.resolve();
  #list = h("ul.plain.uploads", { "aria-label": "Uploads" });
  #summary = h("span.row");

  constructor(brain) {
    this.#brain = brain;
    this.element = card({ title: "Uploads", actions: this.#summary }, this.#list);
    this.element.hidden = true;
    addEventListener(
      "beforeunload",
      (event) =>
        this.#entries.some(({ state }) => state === "waiting" || state === "sending") && event.preventDefault(),
    );
  }

  /** Each of `files` is `{name, file}`, with `skipped` if it is to wait for a word. A folder has no `file`. */
  async add(files, labels) {
    const byName = new Map(files.map((each) => [each.name, each]));
    const entries = files.map((each) => ({
      ...each,
      labels,
      lists: listsOfExport(each.name, byName),
      row: this.#list.appendChild(h("li")),
    }));
    this.#entries = this.#entries.concat(entries);
    this.#mark(entries, "waiting");
    for (const entry of entries) await this.#screen(entry);
    this.#enqueue(entries.filter(({ state }) => state === "waiting"));
  }

  async #screen(entry) {
    if (!entry.file) return this.#mark([entry], "held", [entry.skipped]);
    if (entry.file.size > MAX_FILE_BYTES)
      return this.#mark([entry], "refused", [`It is over the limit of ${bytes(MAX_FILE_BYTES)}. Split it.`]);
    const reason = entry.skipped || (await reasonToHold(entry.name, entry.file).catch(() => "It could not be read."));
    if (!reason) return this.#place(entry);
    this.#mark([entry], "held", [reason], { label: "Send it anyway", action: () => this.#release(entry) });
  }

  async #release(entry) {
    return (await this.#place(entry)) || this.#enqueue([entry]);
  }

  /** A name alone does not tell a new version from another file, so the person is asked. Gives whether they were. */
  async #place(entry) {
    const found = await namesakes(this.#brain, entry.name).catch((error) => error);
    if (found instanceof Problem) {
      this.#mark([entry], "held", [found.message], { label: "Try again", action: () => this.#release(entry) });
    } else if (found.length) {
      const replacing = found.slice(0, NAMESAKES_OFFERED).map(({ id }) => ({ label: `Replace ${id}`, name: id }));
      const apart = found.some(({ id }) => id === entry.name) ? withTime(entry.name) : entry.name;
      const remark = "A source of this name is stored already. Is this a new version of it?";
      this.#mark([entry], "held", [remark], [...replacing, { label: "Add it as a new source", name: apart }]);
    } else return false;
    return true;
  }

  /** `agreed` has the options that the person has agreed to, such as moving a source to another scope. */
  #enqueue(entries, agreed = {}) {
    this.#mark(entries, "waiting");
    for (const batch of batches(entries)) this.#queue = this.#queue.then(() => this.#send(batch, agreed));
  }

  async #send(batch, agreed) {
    const sent = batch.flatMap((entry) => [entry, ...(agreed.include_private ? [] : entry.lists)]);
    const distinct = [...new Map(sent.map((each) => [each.name, each])).values()];
    this.#mark(batch, "sending");
    let job = null;
    try {
      job = await sendFiles(this.#brain, distinct, batch[0].labels, agreed);
      const { files } = await this.#follow(job, batch);
      for (const entry of batch) {
        const report = files.find(({ name }) => name === asSent(entry.name));
        this.#mark([entry], ...outcomeOf(report, agreed));
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // One bad name refuses its whole request, which must not cost the others.
      if (!job && error.field?.startsWith("file[") && batch.length > 1) {
        for (const entry of batch) await this.#send([entry], agreed);
      } else {
        // A job that failed or was cancelled may have indexed some of its files first.
        const remarks = [error.message, "Sending a file again does no harm if it did arrive."];
        if (job || error.uncertain) this.#mark(batch, "unknown", remarks, { label: "Send it again", agreed });
        else this.#mark(batch, "refused", [error.message], error.status !== 422 && { label: "Send it again", agreed });
      }
    }
  }

  /** The files are stored by now, so their job outlives a restart of the service. */
  #follow(job, batch) {
    const onOutage = () =>
      this.#mark(batch, "indexing", ["It is stored. Waiting for the service to say how it fared."]);
    const onProgress = ({ waiting }) => {
      this.#mark(batch, "indexing", waiting ? [waiting.detail] : []);
      this.onProgress();
    };
    return resultOf(job, { onProgress, onOutage });
  }

  /** Each of the `offers` is a button: `{label, action}`, or `{label, agreed, name}` to send the file, perhaps renamed. */
  #mark(entries, state, remarks = [], offers = []) {
    for (const entry of entries) {
      const [text, tone] = STATES[state] ?? [state];
      const buttons = [offers]
        .flat()
        .filter(Boolean)
        .map(({ label, action, agreed, name = entry.name }) =>
          button(label, action ?? (() => this.#enqueue([Object.assign(entry, { name })], agreed)), {
            kind: "small",
            "aria-label": `${label}: ${entry.name}`,
          }),
        );
      entry.state = state;
      fill(
        entry.row,
        h("span.clip", { title: entry.name }, entry.name),
        h("span.soft.small.number", entry.file && bytes(entry.file.size)),
        h("span.row", tone === "info" && h("span.spinner"), badge(text, tone)),
        remarks.map((remark) => h("p.soft.small", prose(remark))),
        buttons.length > 0 && h("p.row", buttons),
      );
    }
    // What needs attention comes first, since the list may be long. It goes below the others of its kind, which stay put.
    if (remarks.length && !UNFINISHED.includes(state)) {
      for (const { row } of entries.filter((entry) => !entry.row.classList.contains("noted"))) {
        this.#list.insertBefore(row, this.#list.querySelector(":scope > :not(.noted)"));
        row.classList.add("noted");
      }
    }
    this.#summarise();
  }

  #summarise() {
    const total = this.#entries.length;
    const among = (...states) => this.#entries.filter(({ state }) => states.includes(state)).length;
    const done = total - among(...UNFINISHED);
    const others = { not: among("refused", "superseded"), "held back": among("held"), "not known": among("unknown") };
    const outcome = Object.entries(others)
      .filter(([, amount]) => amount)
      .map(([what, amount]) => `, ${amount} ${what}`);
    const text =
      done < total ? `${done} of ${count(total, "file")}` : [`${count(among(...INDEXED), "file")} indexed`, outcome];
    this.element.hidden = !total;
    fill(
      this.#summary,
      h("span.soft.small", { role: "status" }, text),
      done < total
        ? meter("Files done", done, total)
        : button("Dismiss", () => this.#forget(() => true), { kind: "quiet small" }),
    );
  }

  /** Leaves the files that need attention. The others are in the list of sources, from which they can be erased. */
  forgetIndexed() {
    this.#forget(({ state }) => INDEXED.includes(state));
  }

  #forget(isDone) {
    for (const { row } of this.#entries.filter(isDone)) row.remove();
    this.#entries = this.#entries.filter((entry) => !isDone(entry));
    this.#summarise();
  }
}

/** A file's state, remarks and offers, from the service's report on it. */
function outcomeOf({ outcome, code, detail, warnings, left_out }, agreed) {
  const said = [detail && asSentence(detail, "It "), ...warnings.map((each) => asSentence(each))].filter(Boolean);
  const isRefused = outcome === "refused";
  const offer = (label, more) => ({ label, agreed: { ...agreed, ...more } });
  const asking = Object.fromEntries(left_out.map((what) => [ASKING_FOR[what], true]));
  const offers = [
    code === "would_move" && offer("Move it", { on_move: "allow" }),
    left_out.length > 0 && offer(isRefused ? "Send it anyway" : "Send it whole", asking),
    said.some((remark) => REVIVE.test(remark)) && offer("Bring it back", { revive: true }),
  ].filter(Boolean);
  return [isRefused && offers.length ? "held" : outcome, said.map((remark) => remark.replace(REVIVE, "")), offers];
}

/** `README (2026-03-02 14.05.09).md`, in UTC. */
function withTime(name) {
  const time = new Date().toISOString().slice(0, 19).replace("T", " ").replaceAll(":", ".");
  return name.replace(/(\.[^.]*)?$/, ` (${time})$1`);
}

function* batches(entries) {
  let batch = [];
  let size = 0;
  for (const entry of entries) {
    if (batch.length === BATCH.files || (batch.length && size + entry.file.size > BATCH.bytes)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(entry);
    size += entry.file.size;
  }
  if (batch.length) yield batch;
}
