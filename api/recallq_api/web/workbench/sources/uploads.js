/** Sending files a batch at a time, and the list that shows how each fares. */

import { post, Problem, resultOf } from "../../common/api.js";
import { button } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { bytes, count } from "../../common/format.js";
import { badge, card, meter, prose } from "../../common/widgets.js";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const BATCH = { files: 20, bytes: 8 * 1024 * 1024 };
const SEND_TIMEOUT_MS = 15 * 60_000;
const UNFINISHED = ["waiting", "sending", "indexing"];
const OUTCOMES = {
  created: ["added", "good"],
  updated: ["updated", "good"],
  refused: ["not added", "bad"],
  unknown: ["not known", "warn"],
  sending: ["sending", "info"],
  indexing: ["indexing", "info"],
};

/** It lasts as long as the page, so files go on being sent while the person looks at another view. */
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

  /** Each of `files` is `{name, file}`. */
  add(files, labels) {
    const entries = files.map((each) => ({ ...each, row: this.#list.appendChild(h("li")) }));
    this.#entries = this.#entries.concat(entries);
    this.#mark(entries, "waiting");
    const tooLarge = ({ file }) => file.size > MAX_FILE_BYTES;
    this.#mark(entries.filter(tooLarge), "refused", [`It is over the limit of ${bytes(MAX_FILE_BYTES)}. Split it.`]);
    for (const batch of batches(entries.filter((entry) => !tooLarge(entry)))) {
      this.#queue = this.#queue.then(() => this.#send(batch, labels));
    }
  }

  async #send(batch, labels) {
    const body = new FormData();
    body.append("labels", JSON.stringify(labels));
    for (const { name, file } of batch) body.append("file", file, name);
    this.#mark(batch, "sending");
    let job = null;
    try {
      job = await post(this.#brain.url`/files`, body, { timeout: SEND_TIMEOUT_MS });
      this.#mark(batch, "indexing");
      const { files } = await resultOf(job, { onProgress: () => this.onProgress() });
      for (const entry of batch) {
        const { outcome, detail, warnings } = files.find(({ name }) => name === asSent(entry.name));
        this.#mark([entry], outcome, [detail && `It ${detail}.`, ...warnings].filter(Boolean));
      }
    } catch (error) {
      if (!(error instanceof Problem)) throw error;
      // One bad name refuses its whole request, which must not cost the others.
      if (!job && error.field?.startsWith("file[") && batch.length > 1)
        for (const entry of batch) await this.#send([entry], labels);
      else this.#mark(batch, error.code === "unreachable" ? "unknown" : "refused", [error.message]);
    }
  }

  #mark(entries, state, remarks = []) {
    for (const entry of entries) {
      const [text, tone] = OUTCOMES[state] ?? [state];
      entry.state = state;
      fill(
        entry.row,
        h("span.clip", { title: entry.name }, entry.name),
        h("span.soft.small.number", bytes(entry.file.size)),
        h("span.row", tone === "info" && h("span.spinner"), badge(text, tone)),
        remarks.map((remark) => h("p.soft.small", prose(remark))),
      );
    }
    // What needs attention comes first, since the list may be long.
    if (remarks.length) for (const { row } of entries) this.#list.prepend(row);
    this.#summarise();
  }

  #summarise() {
    const total = this.#entries.length;
    const done = this.#entries.filter(({ state }) => !UNFINISHED.includes(state)).length;
    const failed = this.#entries.filter(({ state }) => state === "refused" || state === "unknown").length;
    const outcome = `${count(total - failed, "file")} indexed${failed ? `, ${failed} not` : ""}`;
    this.element.hidden = !total;
    fill(
      this.#summary,
      h("span.soft.small", { role: "status" }, done < total ? `${done} of ${count(total, "file")}` : outcome),
      done < total
        ? meter("Files done", done, total)
        : button("Dismiss", () => this.dismiss(), { kind: "quiet small" }),
    );
  }

  /** Forgets those that have ended. */
  dismiss() {
    for (const { state, row } of this.#entries) if (!UNFINISHED.includes(state)) row.remove();
    this.#entries = this.#entries.filter(({ state }) => UNFINISHED.includes(state));
    this.#summarise();
  }
}

/** A browser escapes these three characters in the name of a form's file. */
function asSent(name) {
  return name.toWellFormed().replace(/["\r\n]/g, encodeURIComponent);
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
