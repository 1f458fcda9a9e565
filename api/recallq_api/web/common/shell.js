/** The frame of a page: its sidebar, and the view that the address names, as in `#/jobs/ID?queue=graph`. */

import { isAbort, Problem } from "./api.js";
import { button, retryButton } from "./controls.js";
import { closeDialogs } from "./dialogs.js";
import { fill, h } from "./dom.js";
import { failure } from "./failures.js";
import { icon } from "./icons.js";
import { remember } from "./preferences.js";
import { brand, signOut } from "./session.js";
import { loading } from "./widgets.js";

export function address(name, { id, ...params } = {}) {
  const search = new URLSearchParams(Object.entries(params).filter(([, value]) => value));
  return `#/${name}${id ? `/${encodeURIComponent(id)}` : ""}${search.size ? `?${search}` : ""}`;
}

export function currentAddress() {
  const [, name, id = "", search] = /^(?:#\/([^/?]*)(?:\/([^?]*))?(?:\?(.*))?)?/.exec(location.hash);
  return { name, id: new URLSearchParams(`id=${id}`).get("id"), params: new URLSearchParams(search) };
}

/**
 * A view is `{name, title, icon, render}`, and the first is the default. `render({me, id, params, signal})` gives its
 * content, perhaps by a promise; the signal aborts when the view is left. `views` may be a function, if the list
 * varies. `aside` stands above the links, `otherPage` is `{title, href, icon}`, and `linkTo` gives a view's address.
 * Returns a function that draws the view afresh.
 */
export function startShell({ page, me, views, aside, otherPage, linkTo = address }) {
  const main = h("main.stack", { tabindex: -1 });
  const nav = h("nav", { "aria-label": page });
  let life = new AbortController();

  async function draw() {
    life.abort();
    life = new AbortController();
    const { signal } = life;
    const { name, id, params } = currentAddress();
    const offered = typeof views === "function" ? views() : views;
    const view = offered.find((each) => each.name === name) ?? offered[0];
    closeDialogs();
    document.title = `${view.title} · recallq`;
    const links = offered.map((each) =>
      link(each, { href: linkTo(each.name), "aria-current": each === view ? "page" : null }),
    );
    fill(nav, links, otherPage && link(otherPage, { href: otherPage.href, class: "other-page" }));
    fill(main, loading());
    try {
      const content = await view.render({ me, id, params, signal });
      if (signal.aborted) return;
      fill(main, content);
      if (!aside?.contains(document.activeElement))
        (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
    } catch (error) {
      if (signal.aborted || isAbort(error)) return;
      fill(main, failure(error, { actions: retryButton(draw) }));
      if (!(error instanceof Problem)) throw error;
    }
  }

  const skip = button("Skip to content", () => main.focus(), { kind: "skip" });
  fill(document.body, skip, h("div.shell", h("aside.sidebar", brand(page), aside, nav, account(me)), main));
  addEventListener("hashchange", draw);
  draw();
  return draw;
}

function link({ title, icon: name }, attributes) {
  return h("a", attributes, icon(name), title);
}

function account(me) {
  return h(
    "div.account",
    h("span.clip.grow.small", { title: `Signed in as ${me.name}` }, me.name),
    button("Switch between light and dark", switchTheme, { kind: "quiet square", icon: "theme" }),
    button("Sign out", signOut, { kind: "quiet square", icon: "signOut" }),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
  const wanted = (dataset.theme || system) === "dark" ? "light" : "dark";
  dataset.theme = wanted === system ? "" : wanted;
  remember("theme", dataset.theme);
}
