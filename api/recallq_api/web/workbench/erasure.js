/** Erasing, which always asks first. */

import { remove } from "../common/api.js";
import { confirmDialog } from "../common/dialogs.js";
import { shorten } from "../common/format.js";
import { toast } from "../common/toasts.js";

/** `loss` says what goes with it. Resolves to whether it was erased. */
export async function erase({ what, name, loss, url, query, typed }) {
  const erased = await confirmDialog({
    title: `Erase ${what}${name ? ` “${shorten(name, 80)}”` : ""}?`,
    text: `${loss} It goes from history too, and cannot be brought back.`,
    verb: "Erase",
    typed,
    action: () => remove(url, { query }),
  });
  if (erased) toast("Erased.");
  return erased;
}
