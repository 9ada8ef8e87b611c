import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test } from "vitest";
import { connectGitHub, isTransient } from "../../src/github/client.ts";
import { sealedGit } from "../../src/workspace/git/git.ts";
import { cleanEnv, tempDir } from "../support/repos.js";

const json = (status, body) => (_, response) =>
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));

async function failureOf(serve, ask = (api, request) => api.request("GET /meta", { request })) {
  const server = createServer(serve);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { api } = connectGitHub({ token: "dummy", apiUrl: url, serverUrl: url, owner: "a", repo: "b" });
  return ask(api, { retries: 0, impatient: true }).then(
    () => expect.unreachable(),
    (error) => error,
  );
}

const query = (api, request) => api.graphql("query { viewer { login } }", { request });
const badHeader = (api, request) => api.request("GET /meta", { request, headers: { "x-name": "a\nb" } });
const breakOff = (_, response) =>
  response.writeHead(200, { "content-type": "application/json" }).write("{", () => response.destroy());

test.each([
  ["a 502", true, json(502, {})],
  ["a dropped connection", true, (request) => request.destroy()],
  ["an answer that breaks off", true, breakOff],
  ["GraphQL's rate limit", true, json(200, { errors: [{ type: "RATE_LIMITED", message: "Spent" }] }), query],
  ["GraphQL's refusal", false, json(200, { errors: [{ type: "FORBIDDEN", message: "No" }] }), query],
  ["a 422", false, json(422, {})],
  ["a request that cannot be sent", false, json(200, {}), badHeader],
])("%s is transient: %s", async (_, transient, serve, ask) => {
  expect(isTransient(await failureOf(serve, ask))).toBe(transient);
});

test("a bug is not transient, nor is git's failure unless it had to reach a remote", async () => {
  const git = sealedGit(cleanEnv, tempDir());
  expect(isTransient(new TypeError("Cannot read properties of undefined"))).toBe(false);
  expect(await git(["cat-file", "blob", "nothing"]).catch(isTransient)).toBe(false);
  expect(await git(["-c", "a.b=c", "ls-remote", "./nowhere"]).catch(isTransient)).toBe(true);
});
