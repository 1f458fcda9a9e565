/** Signing in through the identity provider, which sends the browser back to `/?code=…&state=…`. */

import { get, post, Problem } from "./api.js";
import { button, whileBusy } from "./controls.js";
import { h } from "./dom.js";
import { tabState } from "./preferences.js";

const ROUTE = "/v1/sessions/provider";
const BEGUN = "provider";

/** What the sign-in form offers: nothing, if the service has no provider. */
export async function providerButton(onError) {
  const provider = await get(ROUTE).catch(() => null);
  if (!provider) return null;
  // The provider returns to one origin only, which cannot read what this tab keeps under another.
  const { origin } = new URL(provider.origin);
  if (origin !== location.origin) {
    return h("a.button.primary", { href: origin + location.pathname + location.hash }, `Sign in at ${origin}`);
  }
  async function leave() {
    const { url, ...begun } = await post(`${ROUTE}/requests`);
    tabState.write(BEGUN, { ...begun, from: location.href });
    location.assign(url);
  }
  const element = button(`Sign in with ${provider.name}`, null, { kind: "primary", type: "button" });
  element.onclick = () => whileBusy(element, leave, onError);
  return element;
}

/** If the provider has just sent the browser back, signs it in, and goes on to where the sign-in began. */
export async function returnFromProvider() {
  const answer = new URLSearchParams(location.search);
  if (!answer.has("state")) return;
  const begun = tabState.read(BEGUN);
  tabState.write(BEGUN, null);
  history.replaceState(null, "", location.pathname);
  // Anybody can write such an address, so its words are shown only if it answers this tab's own request.
  if (begun?.state !== answer.get("state")) {
    throw new Problem({ detail: "That sign-in did not begin in this tab. Sign in again." });
  }
  if (!answer.has("code")) {
    const reason = answer.get("error_description") ?? answer.get("error");
    throw new Problem({ detail: `The identity provider refused: ${reason}` });
  }
  await post(ROUTE, { code: answer.get("code"), verifier: begun.verifier });
  history.replaceState(null, "", begun.from);
  location.reload();
  await new Promise(() => {});
}
