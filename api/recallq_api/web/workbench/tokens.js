/** The tokens view: who has access, giving it and taking it away, and the record of that. */

import { get, path, post, remove } from "../common/api.js";
import { copy } from "../common/clipboard.js";
import { button, checkbox } from "../common/controls.js";
import { confirmDialog, formDialog, openDialog } from "../common/dialogs.js";
import { h } from "../common/dom.js";
import { number, shorten } from "../common/format.js";
import { pagedTable } from "../common/tables.js";
import { badge, card, empty, notice, pageHeader, when } from "../common/widgets.js";
import { Draft } from "./draft.js";
import { PAGE_SIZE } from "./lists.js";
import { scopeBadges, scopeFields, scopeOf } from "./scope.js";

const DAY_MS = 86_400_000;
const ROLES = [
  ["reader", "Reader: recalls and reads"],
  ["writer", "Writer: also adds and erases"],
  ["admin", "Admin: also reviews, and gives access"],
];
const LIVES = [
  ["", "Never"],
  ["1", "In a day"],
  ["30", "In 30 days"],
  ["90", "In 90 days"],
  ["365", "In a year"],
];
const PIN_NOTE =
  "A pinned token also reads what is shared: sources and claims that have no value for a pinned dimension. It changes only what has the pinned values.";
/** The service sets this one from its environment, and refuses to revoke it. */
const CONFIGURED_TOKEN = "admin";

export const tokensView = { name: "tokens", title: "Tokens", icon: "key", forAdmins: true, render };

function render(brain, { signal }) {
  const refresh = () => Promise.all([tokens.refresh(), log.refresh()]);
  const isRevocable = (token) => !token.revoked_at && token.id !== CONFIGURED_TOKEN;
  const tokens = pagedTable({
    label: "Tokens",
    columns: [
      { title: "Token", cell: (token) => [h("strong.clip", token.name), h("span.soft.small.mono", token.id)] },
      { title: "Access", class: "wide", cell: access },
      { title: "State", cell: state },
      { title: "Created", class: "number", cell: (token) => when(token.created_at) },
      {
        class: "actions",
        cell: (token) =>
          isRevocable(token) && button("Revoke", () => revoke(token, brain.me).then(refresh), { kind: "small" }),
      },
    ],
    load: (after) => get("/v1/tokens", { query: { after, limit: PAGE_SIZE }, signal }),
    whenEmpty: () => empty("key", "No tokens", "Make one for each agent or person."),
  });
  const log = pagedTable({
    label: "Audit log",
    columns: [
      { title: "Action", cell: (entry) => h("code.nowrap", entry.action) },
      {
        title: "Details",
        class: "wide",
        cell: ({ details }) => h("span.soft.small", Object.entries(details).map(detail).filter(Boolean).join(" · ")),
      },
      { title: "By", cell: (entry) => h("span.nowrap", { title: entry.actor }, entry.actor_name ?? entry.actor) },
      { title: "When", class: "number", cell: (entry) => when(entry.at) },
    ],
    load: (after) => get("/v1/audit", { query: { brain: brain.name, after, limit: 15 }, signal }),
    whenEmpty: () => empty("list", "Nothing recorded", "Changes of access, reviews and erasures appear here."),
  });
  const add = button("New token", () => newToken(brain).then(refresh), { kind: "primary", icon: "plus" });
  return [
    pageHeader("Tokens", "For all the brains that you administer.", add),
    card({}, tokens.element),
    card({ title: `Audit log of ${brain.name}` }, log.element),
  ];
}

function detail([name, value]) {
  return (
    value !== false &&
    `${value ?? ""}` &&
    `${name}: ${shorten(value.constructor === Object ? JSON.stringify(value) : `${value}`, 80)}`
  );
}

function access(token) {
  return h(
    "div.row",
    token.fleet_admin && badge("fleet admin", "accent"),
    Object.entries(token.roles).map(([name, role]) => badge(`${role} of ${name}`, "accent")),
    token.trusted && badge("trusted", "good"),
    token.history && badge("reads old versions", "warn"),
    token.requests_per_minute && badge(`${number(token.requests_per_minute)} a minute`),
    scopeBadges(token.scope),
  );
}

function state({ revoked_at, expires_at }) {
  if (revoked_at) return badge("revoked", "bad");
  if (expires_at && new Date(expires_at) <= Date.now()) return badge("expired", "warn");
  return h("div.row", badge("active", "good"), expires_at && h("span.soft.small", "expires ", when(expires_at)));
}

function revoke(token, me) {
  const text =
    token.id === me.id
      ? "You are signed in with this token, so this signs you out."
      : "It stops working at once, on every brain. This cannot be undone.";
  return confirmDialog({
    title: `Revoke “${token.name}” (${token.id})?`,
    text,
    verb: "Revoke",
    action: () => remove(path`/v1/tokens/${token.id}`),
  });
}

async function newToken(brain) {
  const draft = new Draft({ role: "reader", days: "" });
  let issued = null;

  async function action(data) {
    const days = draft.number("days");
    issued = await post("/v1/tokens", {
      name: draft.string("name"),
      roles: { [brain.name]: draft.values.role },
      scope: scopeOf(draft),
      trusted: data.has("trusted"),
      history: data.has("history"),
      expires_at: days && new Date(Date.now() + days * DAY_MS),
      requests_per_minute: draft.number("rate"),
    });
  }

  await formDialog(
    { title: `New token for ${brain.name}`, verb: "Create", action },
    draft.text("name", "Name", { required: true, placeholder: "Who or what will use it" }),
    draft.choice("role", "Role", ROLES),
    h(
      "div.fields",
      draft.choice("days", "Expires", LIVES),
      draft.text("rate", "Requests a minute", { type: "number", min: 1, placeholder: "no limit" }),
    ),
    checkbox("trusted", "Trust what it writes"),
    checkbox("history", "Let it read old versions, with what was edited out of them"),
    h(
      "details.more",
      h("summary", "Pin it to a scope, which its holder cannot widen"),
      h("div.stack.tight", h("p.soft.small", PIN_NOTE), h("div.fields", scopeFields(draft))),
    ),
  );
  if (issued) reveal(issued);
}

function reveal({ name, token }) {
  const copier = button("Copy the token", () => copy(token, "the token"), { kind: "primary", icon: "copy" });
  openDialog(
    { title: `The token for “${name}”` },
    notice("warn", "Copy it now. It is not shown again."),
    h("pre", token),
    h("footer.row", copier),
  );
  copier.focus();
}
