/** The workbench. */

import { get } from "../common/api.js";
import { signedIn } from "../common/session.js";
import { startShell } from "../common/shell.js";
import { pagedTable } from "../common/tables.js";
import { card, empty, pageHeader, when } from "../common/widgets.js";

function render({ signal }) {
  const brains = pagedTable({
    label: "Brains",
    columns: [{ title: "Name", cell: (brain) => brain.name }, { title: "Created", cell: (brain) => when(brain.created_at) }],
    load: (after) => get("/v1/brains", { query: { after }, signal }),
    whenEmpty: () => empty("database", "No brains yet", "Add something with `recallq add`."),
  });
  return [pageHeader("Brains"), card({}, brains.element)];
}

startShell({ page: "Workbench", me: await signedIn("Workbench"), views: [{ name: "brains", title: "Brains", icon: "database", render }] });
