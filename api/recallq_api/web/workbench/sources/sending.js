/** Sending texts and files, and what the service takes only on the person's word. */

import { post, Problem, resultOf } from "../../common/api.js";
import { confirmDialog } from "../../common/dialogs.js";

const SEND_TIMEOUT_MS = 15 * 60_000;
export const WAS_ERASED = "It was erased earlier, and stays out unless you bring it back.";

/** `files` are `{name, file}`. The options are those of the upload's query, and `revive`. Gives the job. */
export function sendFiles(brain, files, labels, { revive, ...query } = {}) {
  // Not FormData, which would turn a quote in a name into `%22`.
  const boundary = crypto.getRandomValues(new Uint32Array(4)).join("");
  const part = (disposition, content) => [
    `--${boundary}\r\nContent-Disposition: form-data; ${disposition}\r\n\r\n`,
    content,
    "\r\n",
  ];
  const parts = [
    part('name="labels"', JSON.stringify({ ...labels, revive })),
    files.map(({ name, file }) => part(`name="file"; filename="${asSent(name).replace(/["\\]/g, "\\$&")}"`, file)),
    `--${boundary}--\r\n`,
  ];
  const body = new Blob(parts.flat(2), { type: `multipart/form-data; boundary=${boundary}` });
  return post(brain.url`/files`, body, { query: { on_move: "refuse", ...query }, timeout: SEND_TIMEOUT_MS });
}

/** A file's ID, which has no control characters. */
export const asSent = (name) => name.toWellFormed().replace(/[\0-\x1f\x7f]/g, encodeURIComponent);

/** The service says some things in sentences, and others as what follows a file's name: "is empty". */
export function asSentence(remark, opening = "") {
  return /[.!?]$/.test(remark) ? remark : `${opening}${remark}.`.replace(/^./, (first) => first.toUpperCase());
}

/** Stores one text, and gives the job. */
export function sendText(brain, source) {
  return asking(source.id, ({ revive, ...query }) =>
    post(
      brain.url`/sources`,
      { sources: [{ ...source, revive }] },
      { query: { on_move: "refuse", allow_secrets: false, ...query } },
    ),
  );
}

/** Stores one file, and gives its report once it is indexed. */
export function sendFile(brain, name, file, labels) {
  return asking(name, async (agreed) => {
    const [report] = (await resultOf(await sendFiles(brain, [{ name, file }], labels, agreed))).files;
    if (report.outcome !== "refused") return report;
    const code = report.left_out.includes("secrets") ? "holds_secret" : report.code;
    throw new Problem({ code, detail: asSentence(report.detail, "The file ") });
  });
}

/** Calls `send(agreed)` again for each refusal that the person overrules. */
async function asking(id, send, agreed = {}) {
  try {
    return await send(agreed);
  } catch (error) {
    const { lifts, ...question } =
      {
        would_move: { lifts: { on_move: "allow" }, title: `Move “${id}” to another scope?`, verb: "Move it" },
        holds_secret: { lifts: { allow_secrets: true }, title: "Store a secret?", verb: "Add it anyway" },
        erased: { lifts: { revive: true }, title: `Bring “${id}” back?`, text: WAS_ERASED, verb: "Bring it back" },
      }[error.code] ?? {};
    if (!lifts) throw error;
    if (await confirmDialog({ text: error.message, ...question, action() {} }))
      return asking(id, send, { ...agreed, ...lifts });
    throw new Problem({ detail: question.text ?? error.message });
  }
}
