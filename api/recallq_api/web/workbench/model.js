/** A brain's embedding model: choosing another, and following the change. */

import { get, patch } from "../common/api.js";
import { button, select } from "../common/controls.js";
import { confirmDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { failure } from "../common/failures.js";
import { percent } from "../common/format.js";
import { morph } from "../common/morph.js";
import { poll } from "../common/polling.js";
import { card, meter, prose } from "../common/widgets.js";

const EVERY_MS = 3000;

export async function modelCard(brain, signal) {
  const { items: models } = await get("/v1/models", { signal });
  const choices = models.map(({ name, kind, dimension }) => [name, `${name} (${kind}, ${dimension} dimensions)`]);
  const menu = select("model", choices, {
    value: brain.settings.embedding,
    "aria-label": "Embedding model",
    onchange: () => refresh(),
  });
  const changer = button("Change the model…", change, { disabled: true });
  const state = h("div.stack.tight", { role: "status" });

  async function look() {
    const { name, next, reason } = await get(brain.url`/embedding`, { signal });
    // Choosing the model of a change that has stopped takes it up again, and choosing the one that serves ends a change.
    changer.disabled = !menu.value || (menu.value === (next?.name ?? name) && !next?.error);
    morph(state, h("p", prose(`\`${name}\` serves this brain. ${reason ?? ""}`)), next && reembedding(next));
  }

  async function change() {
    const { name, kind } = models.find((model) => model.name === menu.value);
    const remote =
      kind === "remote"
        ? " This model is remote: it is sent all the brain’s text and every query, and may charge for them."
        : "";
    const text = `Every text is embedded again in the background, and the present model serves until that ends.${remote}`;
    const action = () => patch(brain.url``, { embedding: name });
    await confirmDialog({
      title: `Change the model of ${brain.name} to ${name}?`,
      text,
      verb: "Change",
      danger: false,
      action,
    });
    refresh();
  }

  const refresh = poll(EVERY_MS, look, { signal, onError: (error) => morph(state, failure(error)) });
  return card({ title: "Model" }, h("div.setting", state, h("span.row", menu, changer)));
}

function reembedding({ name, progress, error }) {
  const share = progress ? progress.done / progress.total || 0 : 0;
  return [
    h("p.soft", prose(`Changing to \`${name}\`: ${percent(share)} embedded.`)),
    meter("Embedded", share, 1),
    error && failure({ message: error.detail }, { remark: "If it does not go on by itself, choose the model again." }),
  ];
}
