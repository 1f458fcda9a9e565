/** A real OpenID Connect provider. Its login page takes the claims of whoever signs in, as JSON. */

import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";

const { port, keys, clients } = JSON.parse(process.env.IDENTITY);
const accounts = new Map();
const FORM = `<!doctype html><link rel="icon" href="data:,"><form method="post">
  <input name="claims" aria-label="Claims"><button>Continue</button></form>`;
let keyFetches = 0;

const provider = new Provider(`http://127.0.0.1:${port}`, {
  clients,
  jwks: { keys },
  cookies: { keys: ["for tests"] },
  claims: { openid: ["sub"], profile: ["preferred_username", "groups", "employee"], email: ["email"] },
  conformIdTokenClaims: false,
  findAccount: (_, id) => ({ accountId: id, claims: () => accounts.get(id) }),
  extraTokenClaims: (_, token) => accounts.get(token.accountId),
  ttl: { AccessToken: (_, token) => accounts.get(token.accountId).seconds ?? 600 },
  // Its own pages load fonts from another host.
  renderError: (context, error) => (context.body = error),
  features: {
    devInteractions: { enabled: false },
    registration: { enabled: true },
    resourceIndicators: {
      useGrantedResource: () => true,
      getResourceServerInfo: () => ({ scope: "profile email", accessTokenFormat: "jwt" }),
    },
  },
});

async function logIn(request, response) {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(FORM);
  const claims = JSON.parse(new URLSearchParams(await text(request)).get("claims"));
  const { params } = await provider.interactionDetails(request, response);
  accounts.set(claims.sub, claims);
  const grant = new provider.Grant({ accountId: claims.sub, clientId: params.client_id });
  grant.addOIDCScope(params.scope);
  if (params.resource) grant.addResourceScope(params.resource, params.scope);
  const result = { login: { accountId: claims.sub }, consent: { grantId: await grant.save() } };
  await provider.interactionFinished(request, response, result);
}

const serve = provider.callback();
createServer((request, response) => {
  if (request.url === "/key-fetches") return response.end(`${keyFetches}`);
  if (request.url === "/jwks") keyFetches++;
  return (request.url.startsWith("/interaction/") ? logIn : serve)(request, response);
}).listen(port, "127.0.0.1");
