// Usage: node sign_in.mjs (1 | 2) (credentials | code) URL ISSUER. Signs in to the fixture, then steps up.
import assert from "node:assert/strict";

const [major, flow, url, issuer] = process.argv.slice(2);
const modules = major === "1" ? ["index", "streamableHttp", "auth", "auth-extensions"].map((name) => `sdk/client/${name}.js`) : ["client"];
const sdk = Object.assign({}, ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))));

const CALLBACK = "http://127.0.0.1/callback";

/** Follows the provider's redirects as a browser would, and gives the callback's parameters. */
async function browse(location) {
  const cookies = new Map();
  while (!location.href.startsWith(CALLBACK)) {
    const response = await fetch(location, { redirect: "manual", headers: { cookie: [...cookies.values()].join("; ") } });
    assert.equal(response.status, 303, await response.text());
    for (const cookie of response.headers.getSetCookie()) cookies.set(cookie.split("=")[0], cookie.split(";")[0]);
    location = new URL(response.headers.get("location"), location);
  }
  return location.searchParams;
}

const saved = {};
const desktop = {
  redirectUrl: CALLBACK,
  clientMetadata: { redirect_uris: [CALLBACK], token_endpoint_auth_method: "none" },
  clientInformation: () => ({ client_id: "desktop", issuer }),
  tokens: () => saved.tokens,
  saveTokens: (tokens) => void (saved.tokens = tokens),
  codeVerifier: () => saved.verifier,
  saveCodeVerifier: (verifier) => void (saved.verifier = verifier),
  discoveryState: () => saved.discovery,
  saveDiscoveryState: (state) => void (saved.discovery = state),
  redirectToAuthorization: async (location) => void (saved.callback = await browse(location)),
};
const robot = (scope) => new sdk.ClientCredentialsProvider({ clientId: "robot", clientSecret: "sesame", scope, expectedIssuer: issuer });
let authProvider = flow === "code" ? desktop : robot("read");
const grantedScopes = async () => (await authProvider.tokens()).scope.split(" ").sort();

let client, transport;
async function connect() {
  client = new sdk.Client({ name: "test", version: "1" }, { versionNegotiation: { mode: "auto" } });
  transport = new sdk.StreamableHTTPClientTransport(new URL(url), { authProvider });
  await client.connect(transport);
}

/** In the code flow, a step fails once, while the user is in the browser. */
async function withSignIn(step) {
  if (flow === "code") {
    await assert.rejects(step);
    await transport.finishAuth(major === "1" ? saved.callback.get("code") : saved.callback);
  }
  return step();
}

const call = async (name) => (await client.callTool({ name, arguments: {} })).content[0].text;

await withSignIn(connect);
assert.match(await call("count"), flow === "code" ? / ann / : / robot /);
assert.ok((await client.listTools()).tools.some((tool) => tool.name === "wipe"));
assert.deepEqual(await grantedScopes(), ["read"]);
if (major === "1" && flow === "credentials") {
  // This client asks only for the scopes that it was configured with.
  await assert.rejects(call("wipe"), { code: 403 });
  await client.close();
  authProvider = robot("read admin");
  await connect();
}
assert.equal(await withSignIn(() => call("wipe")), "Done.");
assert.deepEqual(await grantedScopes(), ["admin", "read"]);
await client.close();
