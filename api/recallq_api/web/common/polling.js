/** Doing something again and again while somebody is looking. */

import { isAbort } from "./api.js";

/**
 * Runs `work` now, then `ms` after each run ends, until `signal` aborts. It rests while the tab is hidden, and runs
 * as soon as it shows again. Returns a function that brings the next run forward.
 */
export function poll(ms, work, { signal, onError }) {
  let timer = null;
  let running = false;
  let wanted = false;

  async function run() {
    clearTimeout(timer);
    if (signal.aborted || document.hidden) return;
    wanted = running;
    if (running) return;
    running = true;
    try {
      await work();
    } catch (error) {
      if (!isAbort(error)) onError(error);
    } finally {
      running = false;
      timer = setTimeout(run, wanted ? 0 : ms);
    }
  }

  document.addEventListener("visibilitychange", run, { signal });
  run();
  return run;
}
