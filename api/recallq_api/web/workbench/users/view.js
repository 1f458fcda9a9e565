/** The users view: everybody who has something of their own in the brain. With an ID in the address, that one user. */

import { get } from "../../common/api.js";
import { button, form, input } from "../../common/controls.js";
import { h } from "../../common/dom.js";
import { bytes, number } from "../../common/format.js";
import { pagedTable } from "../../common/tables.js";
import { card, empty, pageHeader, when } from "../../common/widgets.js";
import { keepFresh } from "../freshness.js";
import { PAGE_SIZE } from "../lists.js";
import { renderUser } from "./user.js";

export const usersView = {
  name: "users",
  title: "Users",
  icon: "user",
  render: (brain, { id, signal }) => (id ? renderUser(brain, id, signal) : renderList(brain, signal)),
};

async function renderList(brain, signal) {
  const counted = (title, name) => ({ title, class: "number", cell: (user) => number(user[name]) });
  const list = pagedTable({
    label: "Users",
    columns: [
      { title: "User", cell: ({ id }) => h("a", { href: brain.address("users", { id }) }, h("bdi", id)) },
      counted("Conversations", "conversations"),
      counted("Messages", "messages"),
      counted("Documents", "documents"),
      counted("Claims", "claims"),
      { title: "Size", class: "number", cell: (user) => bytes(user.bytes) },
      { title: "Last written", class: "number", cell: (user) => when(user.last_written_at) },
    ],
    load: (after) => get(brain.anyScope`/users`, { query: { after, limit: PAGE_SIZE }, signal }),
    whenEmpty: () =>
      empty("user", "No users yet", "A user appears here once something has their `user_id` in its scope."),
  });
  const open = form(
    (data) => location.assign(brain.address("users", { id: data.get("user").trim() })),
    input("user", { type: "search", required: true, placeholder: "User ID, in full", "aria-label": "User ID" }),
    button("Open", null),
  );
  open.className = "row toolbar";
  await keepFresh(brain, signal, list.refresh);
  return [pageHeader("Users", "The counts leave out what is shared."), card({}, open, list.element)];
}
