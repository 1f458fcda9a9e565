/** What a writer may say about the sources that they add: a collection and a scope. */

import { Problem } from "../../common/api.js";
import { h } from "../../common/dom.js";
import { forAllFields, scopeFields, scopeObjections, scopeOf } from "../scope.js";

export function labelFields(draft, brain) {
  return h(
    "details.more",
    { open: brain.requiredScope.length > 0 || Object.values(draft.values).some((value) => value.length) },
    h("summary", "Collection and scope"),
    h(
      "div.stack.tight",
      h("div.fields", draft.text("collection", "Collection"), scopeFields(draft, brain.pin)),
      h("div.row.checks", forAllFields(draft, brain)),
    ),
  );
}

export function labelsOf(draft, brain) {
  const [objection] = scopeObjections(draft, brain);
  if (objection) throw new Problem({ code: "scope_required", detail: objection });
  return { collection: draft.string("collection"), scope: scopeOf(draft), for_all: draft.values.for_all };
}
