/** The expandable panel of settings under a question, and what stands in the way of asking it. */

import { button } from "../common/controls.js";
import { fill, h, uniqueId } from "../common/dom.js";
import { shorten } from "../common/format.js";
import { badge, notice } from "../common/widgets.js";

/** `actions` stand at the end of its bar. */
export function optionsPanel(...actions) {
  const body = h("div.options", { id: uniqueId(), hidden: true });
  const chips = h("div.row.grow");
  const objections = h("div.objections", { hidden: true });
  const toggle = button("Options", () => expand(body.hidden), {
    kind: "quiet small",
    icon: "sliders",
    "aria-expanded": false,
    "aria-controls": body.id,
  });

  function expand(open) {
    body.hidden = !open;
    toggle.ariaExpanded = String(open);
  }

  return {
    element: h("div", h("div.row.options-bar", toggle, chips, actions), objections, body),
    expand,
    show: (...groups) => fill(body, groups),
    summarise: (texts) =>
      fill(
        chips,
        texts.map((text) => badge(shorten(text, 48), "accent")),
      ),
    object(reasons) {
      objections.hidden = !reasons.length;
      fill(
        objections,
        reasons.length > 0 &&
          notice(
            "warn",
            reasons.map((reason) => h("p", reason)),
          ),
      );
    },
  };
}
