// An OpenID Connect provider on loopback.
import crypto from "node:crypto";
import { once } from "node:events";
import http from "node:http";

export const CLIENT = "the-game";

const KEYS = {
  RS256: ["rsa", { modulusLength: 2048 }],
  ES256: ["ec", { namedCurve: "P-256" }],
  EdDSA: ["ed25519"],
};

export const newKey = (alg, kid) => ({ alg, kid, ...crypto.generateKeyPairSync(...KEYS[alg]) });
export const encode = (part) => Buffer.from(JSON.stringify(part)).toString("base64url");

/** Whoever visits its sign-in page is `provider.visitor` at once. It is closed when the test `t` ends. */
export async function startProvider(t) {
  const provider = {
    keys: [newKey("RS256", "first")],
    visitor: "someone",
    fetches: 0,
    down: false,
    /** An ID token that is good, but for `claims`. */
    sign(claims = {}, { alg, kid, privateKey } = provider.keys[0]) {
      const now = Math.floor(Date.now() / 1000);
      const usual = { iss: provider.issuer, aud: CLIENT, sub: provider.visitor, iat: now, exp: now + 600 };
      const text = `${encode({ alg, kid })}.${encode({ ...usual, ...claims })}`;
      const key = { key: privateKey, dsaEncoding: "ieee-p1363" };
      return `${text}.${crypto.sign(alg === "EdDSA" ? null : "sha256", Buffer.from(text), key).toString("base64url")}`;
    },
  };
  const server = http.createServer((request, response) => {
    const { issuer } = provider;
    const { pathname, searchParams: query } = new URL(request.url, issuer);
    if (provider.down) return response.writeHead(503).end();
    if (pathname === "/authorize") {
      const id_token = provider.sign({ aud: query.get("client_id"), nonce: query.get("nonce") });
      const fragment = new URLSearchParams({ id_token, state: query.get("state") });
      return response.writeHead(302, { location: `${query.get("redirect_uri")}#${fragment}` }).end();
    }
    if (pathname !== "/keys") {
      const discovery = { issuer, jwks_uri: `${issuer}/keys`, authorization_endpoint: `${issuer}/authorize` };
      return response.end(JSON.stringify(discovery));
    }
    provider.fetches += 1;
    const keys = provider.keys.map(({ kid, publicKey }) => ({ kid, ...publicKey.export({ format: "jwk" }) }));
    response.end(JSON.stringify({ keys: [{ kty: "a kind that is yet to come" }, ...keys] }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  provider.issuer = `http://127.0.0.1:${server.address().port}`;
  provider.config = `[providers.studio]\nissuer = "${provider.issuer}"\nclient_id = "${CLIENT}"\nlabel = "Our Studio"\n`;
  return provider;
}
