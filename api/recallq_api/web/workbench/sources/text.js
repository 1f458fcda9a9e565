/** A source's text or messages. A long one is shown a part at a time, which keeps the page quick. */

import { button } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { percent, statedDate } from "../../common/format.js";

const CHARACTERS_AT_ONCE = 50_000;
const MESSAGES_AT_ONCE = 200;

export function message({ speaker, occurred_at, text }, action) {
  const heading = h(
    "div.row.small",
    h("strong", speaker || "Unnamed"),
    h("span.soft.grow", occurred_at && statedDate(occurred_at)),
    action,
  );
  return h("article.message", heading, h("div.stored", { dir: "auto" }, text));
}

/** `actionFor(message)` may give a button to stand beside each message. */
export function sourceText({ text, messages }, actionFor) {
  const whole = messages ?? text;
  const step = messages ? MESSAGES_AT_ONCE : CHARACTERS_AT_ONCE;
  const page = h("div.document", { class: !messages && "stored", dir: "auto" });
  const progress = h("span.soft.small");
  const footer = h("div.row", button("Show more", more, { kind: "small" }), progress);
  let shown = 0;

  function more() {
    const part = whole.slice(shown, (shown += step));
    page.append(...(messages ? part.map((each) => message(each, actionFor?.(each))) : [part]));
    // Joins the halves of a character that the cut fell between.
    page.normalize();
    progress.textContent = `${percent(shown / whole.length)} shown`;
    footer.hidden = shown >= whole.length;
  }

  more();
  return [page, footer];
}
