/** Exporting a brain to a file, and importing one. */

import { get, path, post, Problem, resultOf } from "../common/api.js";
import { download } from "../common/clipboard.js";
import { button, checkbox } from "../common/controls.js";
import { openDialog } from "../common/dialogs.js";
import { fill, h } from "../common/dom.js";
import { failure } from "../common/failures.js";
import { bytes, count, listed, percent } from "../common/format.js";
import { toast } from "../common/toasts.js";
import { loading, notice } from "../common/widgets.js";

const TRANSFER_TIMEOUT_MS = 60 * 60_000;

export const archiveChooser = (attributes) => h("input", { type: "file", accept: ".gz", ...attributes });
export const reviving = () => checkbox("revive", "Also bring back what has been erased since the archive was made");

/** The file is saved only once it is whole: the service cuts the stream short if something is erased meanwhile. */
export async function exportArchive(brain) {
  const archive = await get(brain.url`/export`, { timeout: TRANSFER_TIMEOUT_MS });
  download(`${brain.name}.jsonl.gz`, archive, "application/gzip");
  toast(`Exported \`${brain.name}\`: ${bytes(archive.size)}.`);
}

/** Resolves once the archive is sent. A dialog then follows the import, and offers `open` at its end. */
export async function importArchive(name, file, form, open) {
  const query = { revive: form.has("revive") };
  const headers = { "Content-Type": "application/gzip" };
  const job = await post(path`/v1/brains/${name}/import`, file, { query, headers, timeout: TRANSFER_TIMEOUT_MS });
  follow(name, job, open);
}

async function follow(name, job, open) {
  const { body, signal } = openDialog({ title: `Import into ${name}` });
  const show = (state) => fill(body, loading(state), h("p.soft", "The import goes on if you close this."));
  const onProgress = ({ progress }) => show(`Importing, ${percent(progress.done / progress.total || 0)} done`);
  signal.addEventListener("abort", open);
  try {
    const { sources, claims, snapshots } = await resultOf(job, {
      onProgress,
      onOutage: () => show("Waiting for the service"),
    });
    const imported = listed([count(sources, "source"), count(claims, "claim"), count(snapshots, "snapshot")]);
    fill(
      body,
      notice("good", `Imported ${imported}.`),
      h("footer.row", button("Open the brain", open, { kind: "primary" })),
    );
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    fill(body, failure(error));
  }
}
