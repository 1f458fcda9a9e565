/** The dashboard. */

import { signedIn, signOut } from "../common/session.js";
import { button } from "../common/controls.js";
import { startShell } from "../common/shell.js";
import { card, empty } from "../common/widgets.js";
import { deadJobs } from "./dead.js";
import { jobPage } from "./job.js";
import { jobList } from "./jobs.js";
import { overview } from "./overview.js";
import { queues } from "./queues.js";
import { usage } from "./usage.js";
import { workers } from "./workers.js";

const VIEWS = [
  { name: "overview", title: "Overview", icon: "gauge", render: overview },
  { name: "queues", title: "Queues", icon: "layers", render: queues },
  { name: "workers", title: "Workers", icon: "server", render: workers },
  { name: "jobs", title: "Jobs", icon: "list", render: (place) => (place.id ? jobPage(place) : jobList(place)) },
  { name: "dead", title: "Dead jobs", icon: "alert", render: deadJobs },
  { name: "usage", title: "Usage", icon: "activity", render: usage },
];

function refusal({ me }) {
  const advice = `The token “${me.name}” is not a fleet admin's. Sign in with one that is, or open the workbench.`;
  return card({}, empty("key", "The dashboard is for fleet admins", advice, button("Use another token", signOut)));
}

const me = await signedIn("Fleet");
startShell({
  page: "Fleet",
  me,
  views: me.fleet_admin ? VIEWS : [{ ...VIEWS[0], render: refusal }],
  otherPage: { title: "Workbench", href: "/", icon: "search" },
});
