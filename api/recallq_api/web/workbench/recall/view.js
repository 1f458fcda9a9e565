/** The recall view: a question, its settings, and one answer, or two side by side. */

import { button, checkbox, form, input, segmented } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { icon } from "../../common/icons.js";
import { badge, card, empty, pageHeader } from "../../common/widgets.js";
import { clearedState } from "../freshness.js";
import { optionsPanel } from "../panel.js";
import { markDifferences, startAnswer } from "./answer.js";
import * as recall from "./settings.js";

const SIDES = ["A", "B"];
const INVITATION = "You get a small context in which every item quotes its source, and says how it was found.";

export const recallView = { name: "recall", title: "Recall", icon: "search", render };

function render(brain, { signal }) {
  brain.drafts.recall ??= { question: recall.usualQuestion(), sides: [recall.usualSettings()] };
  const { question, sides } = brain.drafts.recall;
  const answers = h("div.answers", card({}, empty("search", "Ask this brain something", INVITATION)));
  const query = input("query", {
    value: question.values.query,
    placeholder: "Ask a question, or search for a name",
    "aria-label": "Question",
    autofocus: true,
    oninput() {
      question.values.query = query.value;
      review();
    },
  });
  const comparing = checkbox("compare", "Compare two settings", {
    checked: sides.length > 1,
    onchange: toggleComparison,
  });
  const panel = optionsPanel(comparing);
  let shown = null;

  function edit(side) {
    const choices = sides.map((_, at) => [at, `Setting ${SIDES[at]}`]);
    const tabs =
      sides.length > 1 &&
      h(
        "div.row",
        segmented("Setting to edit", choices, side, editFromTab),
        h("span.soft.small", "Both share the question and the budget."),
      );
    for (const draft of [question, ...sides]) draft.onChange = settingsChanged;
    panel.show(tabs, recall.settingGroups(sides[side], question, brain));
  }

  function editFromTab(side) {
    edit(side);
    panel.element.querySelector(".segmented :checked").focus();
  }

  function toggleComparison({ target }) {
    sides.splice(1, 1, ...(target.checked ? [recall.counterpart(sides[0])] : []));
    edit(sides.length - 1);
    settingsChanged();
  }

  function settingsChanged() {
    review();
    clear("settings");
  }

  /** Says what is set and what cannot work, and gives whether the question may be sent. */
  function review() {
    const named = (list) =>
      sides.flatMap((side, at) => list(side).map((text) => (sides.length > 1 ? `${SIDES[at]}: ${text}` : text)));
    const objections = [
      ...recall.questionObjections(question),
      ...named((side) => recall.settingObjections(side, brain)),
    ];
    panel.summarise([...named(recall.settingSummary), ...recall.budgetSummary(question)]);
    panel.object(objections);
    return !objections.length;
  }

  function clear(reason) {
    if (!shown) return;
    shown.abort();
    shown = null;
    fill(answers, card({}, clearedState("context", reason, button("Ask again", ask, { icon: "refresh" }))));
  }

  function ask() {
    if (!review()) return panel.expand(true);
    const requests = sides.map((side) => recall.requestOf(side, question));
    if (!requests.every((request) => recall.asksSomething(request, brain))) {
      return panel.object(["Type a question. Or, under Options, name a scope to list or an ID to look up."]);
    }
    shown?.abort();
    shown = new AbortController();
    panel.expand(false);
    const host = {
      signal: AbortSignal.any([signal, shown.signal]),
      clear,
      ask,
      onDrawn: () => markDifferences(answers, SIDES),
    };
    const columns = requests.map((request, at) =>
      h(
        "section.stack",
        { "aria-label": sides.length > 1 ? `Setting ${SIDES[at]}` : "Answer" },
        heading(at),
        startAnswer(brain, request, { ...host, settings: sides[at] }),
      ),
    );
    fill(answers, columns);
  }

  function heading(at) {
    const summary = recall.settingSummary(sides[at]);
    const chips = summary.length ? summary.map((text) => badge(text, "accent")) : badge("Defaults");
    return sides.length > 1 && h("div.row", h("h2", `Setting ${SIDES[at]}`), chips);
  }

  edit(0);
  review();
  const entry = form(
    ask,
    h("div.question", icon("search"), query, button("Ask", null, { kind: "primary" })),
    panel.element,
  );
  entry.noValidate = true;
  return [pageHeader("Recall"), card({}, entry), answers];
}
