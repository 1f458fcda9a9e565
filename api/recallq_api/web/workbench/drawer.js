/** A drawer that shows something stored, and never goes on showing it once it is erased or has changed. */

import { isAbort, isTemporary } from "../common/api.js";
import { retryButton } from "../common/controls.js";
import { openDialog } from "../common/dialogs.js";
import { fill } from "../common/dom.js";
import { failure, toastFailure } from "../common/failures.js";
import { toast } from "../common/toasts.js";
import { loading } from "../common/widgets.js";
import { coverWhileDoubted, watch } from "./freshness.js";

/**
 * `render({signal, redraw, close})` reads and gives the content. After each write to the brain, `readState(signal)`
 * is asked, and the content is drawn again if its answer has changed. The drawer also closes when `owner` aborts.
 */
export async function storedDrawer(brain, title, render, { owner, readState } = {}) {
  const { body, close, signal } = openDialog({ title, drawer: true }, loading());
  const stateNow = async () => JSON.stringify(await readState?.(signal));
  let state = null;
  owner?.addEventListener("abort", close, { signal });

  async function draw() {
    const before = await stateNow();
    const content = await render({ signal, redraw, close });
    const focused = body.querySelector(":focus")?.name;
    state = before;
    fill(body, content);
    body.querySelector("mark")?.scrollIntoView({ block: "center" });
    if (focused) body.querySelector(`[name="${focused}"]`)?.focus();
  }

  async function onWrite() {
    if ((await stateNow()) !== state) await draw();
  }

  function redraw() {
    return draw().catch((error) => isAbort(error) || (isTemporary(error) ? toastFailure(error) : onRefused(error)));
  }

  function onRefused(error) {
    close();
    if (error.status === 404) toast("What was open has been erased, or is no longer yours to see.", "warn");
    else toastFailure(error);
  }

  async function open() {
    try {
      const since = await brain.refresh(signal);
      await draw();
      watch(brain, since, { signal, onWrite, onErasure: draw, onDoubt: coverWhileDoubted(body), onRefused });
    } catch (error) {
      if (!isAbort(error)) fill(body, failure(error, { actions: isTemporary(error) && retryButton(open) }));
    }
  }

  await open();
}
