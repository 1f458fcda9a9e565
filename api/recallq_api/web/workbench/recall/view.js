/** The recall view: a question, its settings, and one answer, or two side by side. */

import { button, checkbox, form, input, segmented } from "../../common/controls.js";
import { fill, h } from "../../common/dom.js";
import { icon } from "../../common/icons.js";
import { badge, card, empty, pageHeader } from "../../common/widgets.js";
import { Draft } from "../draft.js";
import { clearedState } from "../freshness.js";
import { optionsPanel } from "../panel.js";
import { usersLeftOutNotice } from "../scope.js";
import { startAnswer } from "./answer.js";
import * as recall from "./settings.js";

const SIDES = ["A", "B"];
const INVITATION = "You get a small context in which every item quotes its source, and says how it was found.";

export const recallView = { name: "recall", title: "Recall", icon: "search", render };

function render(brain, { signal }) {
  const kept = brain.kept("recall");
  const question = kept ? new Draft(kept.question) : recall.usualQuestion();
  const sides = kept ? kept.sides.map((values) => new Draft(values)) : [recall.usualSettings()];
  let records = kept?.records ?? [];
  const answers = h("div.answers", card({}, empty("search", "Ask this brain something", INVITATION)));
  const query = input("query", {
    value: question.values.query,
    placeholder: "Ask a question, or search for a name",
    "aria-label": "Question",
    autofocus: true,
    oninput() {
      question.values.query = query.value;
      review();
      keep();
    },
  });
  const comparing = checkbox("compare", "Compare two settings", {
    checked: sides.length > 1,
    onchange: toggleComparison,
  });
  const panel = optionsPanel(comparing);
  let shown = null;

  function keep() {
    brain.keep("recall", { question: question.values, sides: sides.map((side) => side.values), records });
  }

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
    keep();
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
    [shown, records] = [null, []];
    keep();
    fill(answers, card({}, clearedState("context", reason, button("Ask again", ask, { icon: "refresh" }))));
  }

  function ask() {
    if (!review()) return panel.expand(true);
    const requests = sides.map((side) => recall.requestOf(side, question));
    if (!requests.every((request) => recall.asksSomething(request, brain))) {
      return panel.object([
        "Type a question. Or, under Options, give a scope or a “Where” to list, or an ID to look up.",
      ]);
    }
    panel.expand(false);
    records = requests.map((request) => ({ request, rounds: [] }));
    keep();
    show();
  }

  function show() {
    shown?.abort();
    shown = new AbortController();

    function onRound() {
      keep();
      if (started.length > 1) markDifferences(started);
    }

    const usersLeftOut = () =>
      usersLeftOutNotice("Ask", sides, () => {
        edit(0);
        ask();
      });
    const host = { signal: AbortSignal.any([signal, shown.signal]), clear, ask, onRound, usersLeftOut };
    const started = records.map((record, at) => startAnswer(brain, record, { ...host, settings: sides[at] }));
    const label = (at) => (sides.length > 1 ? `Setting ${SIDES[at]}` : "Answer");
    fill(
      answers,
      started.map(({ element }, at) => h("section.stack", { "aria-label": label(at) }, heading(at), element)),
    );
  }

  function heading(at) {
    const summary = recall.settingSummary(sides[at]);
    const chips = summary.length ? summary.map((text) => badge(text, "accent")) : badge("Defaults");
    return sides.length > 1 && h("div.row", h("h2", `Setting ${SIDES[at]}`), chips);
  }

  edit(0);
  review();
  // Only what was answered is shown again: a query is never repeated for the person.
  if (records.length && records.every((record) => record.rounds.length)) show();
  const entry = form(
    ask,
    h("div.question", icon("search"), query, button("Ask", null, { kind: "primary" })),
    panel.element,
  );
  entry.noValidate = true;
  return [pageHeader("Recall"), card({}, entry), answers];
}

/** Marks each item that the other side lacks, which is known only once that side has answered. */
function markDifferences(answers) {
  if (!answers.every(({ results }) => results.length)) return;
  answers.forEach(({ element }, at) => {
    const others = new Set(answers[1 - at].results.flatMap(({ context }) => context.items.map((item) => item.id)));
    for (const item of element.querySelectorAll("[data-item]")) {
      fill(
        item.querySelector(".difference"),
        !others.has(item.dataset.item) && badge(`only in ${SIDES[at]}`, "accent"),
      );
    }
  });
}
