import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Readable } from "node:stream";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { GitHubApp, post } from "../standins/github/app.js";
import { startGitHub } from "../standins/github/index.js";
import { startSite } from "../standins/github/site.js";
import { bundles } from "../support/bundles.js";
import { tempDir } from "../support/repos.js";
import { MANIFEST, quiet, serve, variablesFor } from "./serve.js";
import { instanceOf } from "./stage.js";

async function appWith(...owners) {
  const site = await startSite();
  onTestFinished(site.close);
  const repositories = [];
  for (const owner of owners) {
    repositories.push(await startGitHub({ site, owner, dir: tempDir() }));
    repositories.at(-1).openIssue({ title: "A wish" });
  }
  return [new GitHubApp(site, MANIFEST), ...repositories];
}

const replies = (github) => github.comments(1).filter(({ user }) => user.type === "Bot").length;

test("a delivery that is unsigned, forged, oversized or broken is refused", async () => {
  const [app, github] = await appWith("acme");
  app.install([github]);
  const server = await instanceOf(app);
  await quiet(app, server);
  let body;
  app.send = async (_url, _headers, sent) => {
    body = sent;
    return { status: 0, ms: 0 };
  };
  github.comment(1, "maintainer", "/dg help");
  const signed = (text) => app.headersFor("issue_comment", text);
  const statusOf = async (headers, text) => (await post(app.url, headers, text)).status;
  const { "x-hub-signature-256": _, ...unsigned } = signed(body);
  const huge = body.padEnd(25 * 2 ** 20 + 1);

  expect(await statusOf(unsigned, body)).toBe(401);
  expect(await statusOf(signed("{}"), body)).toBe(401);
  expect(await statusOf({ ...unsigned, "x-hub-signature-256": "é" }, body)).toBe(401);
  expect(await statusOf(signed(huge), huge)).toBe(413);
  const chunked = { method: "POST", headers: signed(huge), body: Readable.from([huge]), duplex: "half" };
  expect((await fetch(app.url, chunked)).status).toBe(413);
  expect(await statusOf(signed("{"), "{")).toBe(400);
  expect(await statusOf(signed("null"), "null")).toBe(202);
  await quiet(app, server);
  expect(replies(github)).toBe(0);
  expect(server.output).not.toContain("/dg help");

  expect(await statusOf(signed(body), body)).toBe(202);
  await quiet(app, server);
  expect(replies(github)).toBe(1);
  expect(readdirSync(server.tmp)).toEqual([]);
});

test("a token that GitHub does not accept at first is tried again, on the API and on git", async () => {
  const [app, github] = await appWith("acme");
  app.install([github]);
  const server = await instanceOf(app);
  await quiet(app, server);
  app.replicationLag = 1;
  github.comment(1, "maintainer", "/dg help");
  await quiet(app, server);
  expect([replies(github), server.warnings()]).toEqual([1, []]);
});

test("a repository that is suspended, archived, short of a permission or stuck harms no other", async () => {
  const [app, ...all] = await appWith("suspended", "archived", "short", "stuck", "fine");
  const [suspended, archived, short, stuck, fine] = all;
  const [installation] = [suspended, archived, stuck, fine].map((github) => app.install([github]));
  app.install([short], { ...MANIFEST.default_permissions, checks: "read" });
  const server = await instanceOf(app, { DEV_GENIUS_CONCURRENCY: "2" });
  await quiet(app, server);

  let release;
  stuck.beforeNext("GET /repos/stuck/demo/issues/1/comments", () => new Promise((resolve) => (release = resolve)));
  for (const github of [stuck, stuck, stuck]) github.comment(1, "maintainer", "/dg help");
  for (const github of [suspended, short]) github.comment(1, "maintainer", "/dg help");
  app.suspend(installation);
  app.worldOf(archived).archived = true;
  for (const github of [archived, fine]) github.comment(1, "maintainer", "/dg help");
  await expect.poll(() => replies(fine), { timeout: 120_000 }).toBe(1);

  // What has been answered is finished before the process ends.
  const stopped = server.stop();
  await expect.poll(() => server.output, { timeout: 60_000 }).toContain("Stopping");
  release();
  expect(await stopped).toBe(0);
  expect(all.map(replies)).toEqual([0, 0, 0, 3, 1]);
  expect(new Set(server.warnings().map((line) => line.replace(/( - |\. ).*/, "")))).toEqual(
    new Set([
      "suspended/demo: This installation has been suspended",
      "archived/demo: The repository is archived, and so is read-only",
      "short/demo: The installation lacks checks: write",
    ]),
  );
});

test("neither a stuck repository nor a spent rate limit holds up the sweep of the others", async () => {
  const [app] = await appWith("acme");
  const [LIMITED, STUCK, FAILING] = [10, 20, 21];
  const swept = [];
  let limited = true;
  const api = createServer(async (request, response) => {
    const answer = (body, status = 200, headers = {}) =>
      response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
    const spent = () =>
      answer({ message: "API rate limit exceeded" }, 403, {
        "x-ratelimit-remaining": "0",
        "x-ratelimit-reset": `${Math.round(Date.now() / 1000) + 3_600}`,
      });
    const path = request.url.replace(/^\/api\/v3|\?.*/g, "");
    if (path.endsWith("/access_tokens")) {
      const [id] = (await json(request).catch(() => ({}))).repository_ids ?? [];
      if (!id) return answer({ token: path.split("/")[3], expires_at: "2099-01-01T00:00:00Z" }, 201);
      swept.push(id);
      return id === STUCK || spent();
    }
    if (path !== "/installation/repositories")
      return answer(path === "/app/installations" ? [{ id: 1 }, { id: 2 }] : []);
    const ids = request.headers.authorization === "token 1" ? [LIMITED] : [STUCK, FAILING];
    if (limited && ids.includes(LIMITED)) return spent();
    const repositories = ids.map((id) => ({ id, name: `r${id}`, owner: { login: "acme" }, default_branch: "main" }));
    return answer({ total_count: ids.length, repositories });
  });
  await new Promise((resolve) => api.listen(0, "127.0.0.1", resolve));
  onTestFinished(() => api.close().closeAllConnections());
  await instanceOf(app, { GHE_HOST: `127.0.0.1:${api.address().port}`, DEV_GENIUS_SWEEP_SECONDS: "1" });

  const sweepsOf = (id) => swept.filter((each) => each === id).length;
  await expect.poll(() => sweepsOf(FAILING), { timeout: 60_000 }).toBeGreaterThan(1);
  expect([sweepsOf(STUCK), sweepsOf(LIMITED)]).toEqual([1, 0]);
  limited = false;
  await expect.poll(() => sweepsOf(LIMITED), { timeout: 60_000 }).toBeGreaterThan(0);
});

test("it does not start with variables that are missing or wrong", async () => {
  const [app] = await appWith("acme");
  const start = (changes) => serve(bundles(), { ...variablesFor(app), ...changes });
  await Promise.all([
    expect(start({ WEBHOOK_SECRET: "" })).rejects.toThrow(/^Exit 2: .*WEBHOOK_SECRET \(not set\)/),
    expect(start({ APP_ID: "1" })).rejects.toThrow(/cannot sign in.*\n.*PRIVATE_KEY/),
    expect(start({ PRIVATE_KEY: "nonsense" })).rejects.toThrow(/cannot sign in/),
  ]);
});

test("with no App it registers one from app.yml, and then runs from what it saved", async () => {
  const [app] = await appWith("acme");
  const { GHE_HOST, GHE_PROTOCOL } = variablesFor(app);
  const options = { cwd: tempDir(), args: ["--url", "https://dg.example.com"] };
  // Probot's set-up takes port 0 to mean 3000.
  const probe = createServer();
  const PORT = await new Promise((resolve) => probe.listen(0, "127.0.0.1", () => resolve(`${probe.address().port}`)));
  await new Promise((resolve) => probe.close(resolve));
  const setup = await serve(bundles(), { GHE_HOST, GHE_PROTOCOL, PORT }, options);
  onTestFinished(() => setup.stop("SIGKILL"));

  const page = await (await fetch(`${setup.url}/probot`)).text();
  expect(page).toContain(`action="${app.site.serverUrl}/settings/apps/new"`);
  const manifest = JSON.parse(/value='(.*?)'/.exec(page)[1]);
  expect(manifest).toMatchObject({ ...MANIFEST, hook_attributes: { url: "https://dg.example.com" } });
  app.code = "one-time-code";
  const back = await fetch(`${manifest.redirect_url}?code=${app.code}`, { redirect: "manual" });
  expect(back.headers.get("location")).toBe(`${app.site.serverUrl}/apps/dev-genius/installations/new`);
  expect(await setup.stop()).toBe(0);
  expect(readdirSync(setup.tmp)).toEqual([]);
  expect(statSync(join(options.cwd, ".env")).mode & 0o077).toBe(0);
  expect(readFileSync(join(options.cwd, ".env"), "utf8")).toContain(`APP_ID=${app.id}\n`);

  const server = await serve(bundles(), { GHE_HOST, GHE_PROTOCOL }, { cwd: options.cwd });
  onTestFinished(() => server.stop("SIGKILL"));
  expect((await post(server.url, app.headersFor("ping", "{}"), "{}")).status).toBe(202);
});
