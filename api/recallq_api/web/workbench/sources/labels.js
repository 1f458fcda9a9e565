/** What a writer may say about the sources that they add: a collection and a scope. */

import { Problem } from "../../common/api.js";
import { h } from "../../common/dom.js";
import { forAllFields, namedIn, scopeFields, scopeObjections, scopeOf } from "../scope.js";

export function labelFields(draft, brain) {
  return h(
    "details.more",
    { open: brain.requiredOfWrites.length > 0 || Object.values(draft.values).some((value) => value.length) },
    h("summary", "Collection and scope"),
    h(
      "div.stack.tight",
      h("div.fields", draft.text("collection", "Collection"), scopeFields(draft, brain.pin)),
      h("div.row.checks", forAllFields(draft, brain)),
    ),
  );
}

/** `inherited` is the scope of the version before, if there is one. */
export function labelsOf(draft, brain, inherited) {
  const [objection] = scopeObjections(draft, brain.requiredOfWrites, namedIn(inherited));
  if (objection) throw new Problem({ code: "scope_required", detail: objection });
  return { collection: draft.string("collection"), scope: scopeOf(draft), for_all: draft.values.for_all };
}
