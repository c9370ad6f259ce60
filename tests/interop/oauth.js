// Tokens from a real authorization server, oidc-provider, which the SDK finds from cuedeck's challenge alone.

import assert from "node:assert/strict";
import { generateKeyPairSync, randomUUID } from "node:crypto";
import { once } from "node:events";
import { test } from "node:test";

import { ClientCredentialsProvider, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import Provider from "oidc-provider";

import { connect, ERAS, freePort, names, request, Site, text, until } from "./harness.js";

const SECRET = randomUUID();

/** Starts an issuer with a new signing key. Its client `brief` gets tokens that last two seconds. */
async function startIssuer(t, port) {
  const { privateKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const client = { client_secret: SECRET, grant_types: ["client_credentials"], redirect_uris: [], response_types: [] };
  const url = `http://127.0.0.1:${port}`;
  const provider = new Provider(url, {
    clients: ["desk", "brief"].map((id) => ({ ...client, client_id: id })),
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    ttl: { ClientCredentials: (_context, _token, { clientId }) => (clientId === "brief" ? 2 : 600) },
    extraTokenClaims: () => ({ groups: ["editors", "staff"] }),
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      resourceIndicators: {
        enabled: true,
        getResourceServerInfo: (_context, audience) => ({ audience, scope: "", accessTokenFormat: "jwt" }),
      },
    },
  });
  const server = provider.listen(port, "127.0.0.1");
  await once(server, "listening");
  const close = () => server.close().closeAllConnections();
  t.after(close);

  async function token(resource, id = "desk") {
    const headers = { Authorization: `Basic ${btoa(`${id}:${SECRET}`)}`, Connection: "close" };
    const body = new URLSearchParams({ grant_type: "client_credentials", resource });
    const reply = await (await fetch(`${url}/token`, { method: "POST", headers, body })).json();
    assert.ok(reply.access_token, JSON.stringify(reply));
    return reply.access_token;
  }
  return { url, port, token, close };
}

async function setUp(t) {
  const [site, issuer] = [new Site(t), await startIssuer(t, await freePort())];
  const { url } = await site.serve(["--oauth-issuer", issuer.url]);
  const status = async (secret) => (await fetch(url, request("modern", "prompts/list", {}, secret))).status;
  return { site, issuer, url, status };
}

for (const era of Object.keys(ERAS)) {
  test(`a ${era} client signs in by itself and is authenticated, with its groups`, async (t) => {
    const { url, issuer } = await setUp(t);
    const authProvider = new ClientCredentialsProvider({ clientId: "desk", clientSecret: SECRET, expectedIssuer: issuer.url });
    const client = await connect(t, era, new StreamableHTTPClientTransport(new URL(`${url}/auth`), { authProvider }));
    assert.equal(await text(client, "whoami"), "authenticated in [editors, staff]");
    assert.ok(!(await names(client)).includes("audit"));
    await client.close();
  });
}

test("expired, wrong-audience, wrong-issuer and unsigned tokens are refused", async (t) => {
  const { issuer, url, status } = await setUp(t);
  const good = await issuer.token(url);
  assert.equal(await status(good), 200);
  assert.equal(await status(await issuer.token("https://other.example.org/mcp")), 401);
  assert.equal(await status(await (await startIssuer(t, await freePort())).token(url)), 401);
  const header = Buffer.from('{"alg":"none"}').toString("base64url");
  assert.equal(await status(`${header}.${good.split(".")[1]}.`), 401);

  const brief = await issuer.token(url, "brief");
  assert.equal(await status(brief), 200);
  await until(async () => (await status(brief)) === 401);
});

test("a rotated key is picked up, and the old one dropped", async (t) => {
  const { issuer, url, status } = await setUp(t);
  const old = await issuer.token(url);
  assert.equal(await status(old), 200);
  issuer.close();
  assert.equal(await status(await (await startIssuer(t, issuer.port)).token(url)), 200);
  assert.equal(await status(old), 401);
});

test("an issuer that is down lets nobody in by token, and stops nobody else", async (t) => {
  const { site, issuer, url, status } = await setUp(t);
  const token = await issuer.token(url);
  issuer.close();
  assert.equal(await status(token), 401);
  assert.equal(await status(site.key("owner", "--as", "admin")), 200);
  assert.equal(await status(), 200);
});
