/** The workbench: which views it offers, for the brain in hand and the caller's role on it. */

import { getAll } from "../common/api.js";
import { fill, h } from "../common/dom.js";
import { failure } from "../common/failures.js";
import { signedIn, whenAvailable } from "../common/session.js";
import { address, startShell } from "../common/shell.js";
import { brainPicker } from "./brains.js";
import { claimsView } from "./claims/view.js";
import { codeView } from "./code/view.js";
import { graphView } from "./graph/view.js";
import { recallView } from "./recall/view.js";
import { settingsView } from "./settings.js";
import { sourcesView } from "./sources/view.js";
import { tokensView } from "./tokens.js";
import { usersView } from "./users/view.js";

const PAGE = "Workbench";
const VIEWS = [recallView, graphView, sourcesView, claimsView, usersView, codeView, tokensView, settingsView];

function start(me, brains) {
  const picker = brainPicker(me, brains);

  function views() {
    const brain = picker.choose();
    if (!brain) return [picker.noBrainView];
    const offered = VIEWS.filter((view) => !view.forAdmins || brain.canAdminister);
    return offered.map((view) => ({ ...view, render: (visit) => view.render(brain, visit) }));
  }

  startShell({
    page: PAGE,
    me,
    views,
    aside: picker.element,
    linkTo: (name) => address(name, { brain: picker.choose()?.name }),
    otherPage: me.fleet_admin && { title: "Fleet dashboard", href: "/admin", icon: "gauge" },
  });
}

const me = await signedIn(PAGE);
await whenAvailable(() => getAll("/v1/brains")).then(
  (brains) => start(me, brains),
  (error) => fill(document.body, h("main.sign-in", failure(error))),
);
