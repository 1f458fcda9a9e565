/** Signing in and out. The session is an HttpOnly cookie, so no script ever holds it. */

import { get, patiently, post, remove, sessionEvents } from "./api.js";
import { button, field, form, input, whileBusy } from "./controls.js";
import { fill, h } from "./dom.js";
import { failure } from "./failures.js";
import { tabState } from "./preferences.js";
import { providerButton, returnFromProvider } from "./provider.js";
import { notice, prose } from "./widgets.js";

const LINK = /^#signin=(.+)$/;
const ENDED = "ended";

export function brand(page) {
  return h("div.brand", h("img", { src: "/static/common/icon.svg", alt: "" }), "recallq", h("span", page));
}

/** Resolves to the caller's token, once they are signed in: by a link, the provider, a session or the form. */
export async function signedIn(page) {
  // A link pasted into an open tab changes only the fragment.
  addEventListener("hashchange", () => LINK.test(location.hash) && location.reload());
  const me = await resume().catch((remark) => askForToken(page, remark));
  sessionEvents.addEventListener("unauthorized", () => restart(ENDED), { once: true });
  return me;
}

export async function signOut() {
  await remove("/v1/sessions");
  restart(null);
}

/** Reloading drops all that the page has read, which the next person here must not see. */
function restart(state) {
  tabState.clear();
  history.replaceState(state, "");
  document.body.replaceChildren();
  location.reload();
}

/** For a call without which there is no page. An outage is shown and waited out: it does not mean "signed out". */
export function whenAvailable(call) {
  const remark = "This page tries again by itself.";
  return patiently(call, (error) =>
    fill(document.body, h("main.sign-in", failure({ message: error.message }, { remark }))),
  );
}

/** Rejects with what to tell the person, if anything. */
async function resume() {
  await returnFromProvider().catch((error) => Promise.reject(failure({ message: error.message })));
  const [, code] = LINK.exec(location.hash) ?? [];
  const ended = history.state === ENDED;
  try {
    const linked = code && (await whenAvailable(() => post("/v1/sessions", { secret: code })).catch(() => null));
    // Only now, so that a reload during an outage still has the link.
    history.replaceState(null, "", code ? location.pathname : null);
    return linked || (await whenAvailable(() => get("/v1/me")));
  } catch (error) {
    if (error.status !== 401) throw failure(error);
    if (code) throw notice("warn", prose("That link has been used, or has expired. `recallq link` prints a new one."));
    throw ended && notice("info", "Your session has ended. Sign in again.");
  }
}

async function askForToken(page, remark) {
  const remarks = h("div", { hidden: !remark }, remark);
  const secret = input("secret", { type: "password", required: true, autocomplete: "current-password" });
  const show = ({ message }) => (fill(remarks, failure({ message })).hidden = false);
  const provider = await providerButton(show);
  const submit = button("Sign in", null, { kind: provider ? "" : "primary" });

  function explain(error) {
    const refused = error.status === 401 || error.status === 422;
    show(refused ? { message: "That token is unknown, expired or revoked." } : error);
    secret.select();
  }

  return new Promise((resolve) => {
    const enter = async () => resolve(await post("/v1/sessions", { secret: secret.value.trim() }));
    const hint = prose(
      "On your own machine, open the link that `recallq link` prints. Otherwise, ask an admin for a token.",
    );
    const content = [brand(page), h("h1", "Sign in"), remarks, provider, field("Token", secret, hint), submit];
    const entry = form(() => whileBusy(submit, enter, explain), content);
    entry.className = "card stack";
    fill(document.body, h("main.sign-in", entry));
    (provider ?? secret).focus();
  });
}
