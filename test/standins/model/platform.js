import { once } from "node:events";
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";
import { DIALECTS, TOKEN } from "./dialects.js";
import { demand } from "./rules.js";

/** What a job with `id-token: write` is given, and what it gets for that. */
export const REQUEST_TOKEN = "dummy-request-token-0123456789";
export const identityFor = (audience) => `dummy.identity.${Buffer.from(audience).toString("base64url")}`;
export const FEDERATION = { rule: "fdrl_dummy", organization: "dummy-organization", account: "svac_dummy" };
export const GOOGLE_AUDIENCE = "//iam.googleapis.com/projects/1/locations/global/workloadIdentityPools/a/providers/b";

const BEARER = { access_token: TOKEN, token_type: "Bearer", expires_in: 3600 };

/** GitHub's issuer, and the two services that take its tokens. */
const SIGN_IN = {
  "/identity"({ headers }, _, query) {
    demand(headers.authorization === `Bearer ${REQUEST_TOKEN}`, "Unauthorized", 401);
    return { value: identityFor(query.get("audience")) };
  },
  "/v1/oauth/token"(_, bytes) {
    const grant = JSON.parse(bytes);
    const known =
      grant.grant_type === "urn:ietf:params:oauth:grant-type:jwt-bearer" &&
      grant.assertion === identityFor("https://api.anthropic.com") &&
      grant.federation_rule_id === FEDERATION.rule &&
      grant.organization_id === FEDERATION.organization &&
      grant.service_account_id === FEDERATION.account;
    demand(known, "No rule matches", 401);
    return BEARER;
  },
  "/v1/token"(_, bytes) {
    demand(new URLSearchParams(String(bytes)).get("subject_token") === identityFor(GOOGLE_AUDIENCE), "invalid_grant");
    return BEARER;
  },
};

/** Serves the model stand-in at `model.url`, whose key is `key`, as the named platform does. `paths` are those asked for. */
export async function startPlatform(name, model, key, account = {}) {
  const dialect = DIALECTS[name];
  const paths = [];
  const server = createServer(async (request, response) => {
    const sendJson = (status, body) =>
      response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, "http://127.0.0.1");
    paths.push(pathname);
    try {
      const bytes = await buffer(request);
      if (SIGN_IN[pathname]) return sendJson(200, SIGN_IN[pathname](request, bytes, searchParams));
      const { version, body } = dialect.admit(request, bytes, account);
      const headers = { authorization: `Bearer ${key}`, "anthropic-version": version };
      const answer = await fetch(`${model.url}/v1/messages`, { method: "POST", headers, body: JSON.stringify(body) });
      const text = await answer.text();
      if (!answer.ok) demand(false, JSON.parse(text).error.message, answer.status);
      response.writeHead(200, { "content-type": dialect.contentType });
      for (const [, data] of text.matchAll(/^data: (.*)$/gm)) response.write(dialect.frame(JSON.parse(data)));
      response.end();
    } catch ({ status = 400, message }) {
      sendJson(status, dialect.refusal(status, message));
    }
  });
  // It is its own proxy, and leads nowhere else.
  server.on("connect", (_, socket) => {
    paths.push("CONNECT");
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    server.emit("connection", socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    paths,
    async close() {
      server.close();
      server.closeAllConnections();
      await once(server, "close");
    },
  };
}
