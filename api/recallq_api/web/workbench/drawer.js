/** A drawer that shows something stored, and never goes on showing it once it is erased. */

import { isAbort } from "../common/api.js";
import { openDialog } from "../common/dialogs.js";
import { fill } from "../common/dom.js";
import { toast } from "../common/toasts.js";
import { failure, loading } from "../common/widgets.js";
import { watch } from "./freshness.js";

/** `render({signal, redraw, close})` reads and gives the content. The drawer also closes when `owner` aborts. */
export async function storedDrawer(brain, title, render, owner) {
  const { body, close, signal } = openDialog({ title, drawer: true }, loading());
  owner?.addEventListener("abort", close, { signal });

  async function draw() {
    const content = await render({ signal, redraw, close });
    const focused = body.querySelector(":focus")?.name;
    fill(body, content);
    body.querySelector("mark")?.scrollIntoView({ block: "center" });
    if (focused) body.querySelector(`[name="${focused}"]`)?.focus();
  }

  const redraw = () => draw().catch((error) => isAbort(error) || onError(error));

  function onError(error) {
    close();
    toast(
      error.status === 404 ? "What was open has been erased, or is no longer yours to see." : error.message,
      "warn",
    );
  }

  try {
    const since = await brain.refresh(signal);
    await draw();
    watch(brain, since, { signal, onErasure: redraw, onError });
  } catch (error) {
    if (!isAbort(error)) fill(body, failure(error));
  }
}
