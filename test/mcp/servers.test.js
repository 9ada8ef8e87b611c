import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { expect, onTestFinished, test } from "vitest";
import { definitionsOf } from "../../src/agent/mcp/definitions.ts";
import { withServers } from "../../src/expert/mcp/servers.ts";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { consent } from "../../src/pipeline/commands/consent.ts";
import { lacksConsent } from "../../src/pipeline/mcp.ts";
import { checkServerExperts, shownServers } from "../../src/settings/mcp/servers.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { openPlainShell } from "../../src/workspace/sandbox/sandbox.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { createServer } from "../standins/mcp/server.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { SERVER_CODE, secret } from "./support.js";

const JOB_TOKEN = "ghs_dummy0123456789";
const DEVELOP = { name: "develop", expert: "developer", each: "task" };
const teamWith = (code) => new Map([["mcp/server.mjs", { bytes: Buffer.from(code) }]]);
const settingsOf = (units) => parseSettings(JSON.stringify({ mcp: { units } }));

/** One conversation of the developer, with consent given. `talk` gets a way to call tools. */
async function session(server, talk = () => null, { step = DEVELOP, ...overrides } = {}) {
  const settings = settingsOf({ experts: { developer: "recommended" }, ...server });
  const teamFiles = teamWith(SERVER_CODE);
  const hostEnv = { ...cleanEnv, DEV_GENIUS_MCP_KEY: "units-key-0123", DEV_GENIUS_MCP_JOB: `x${JOB_TOKEN}` };
  const notes = [];
  const context = {
    state: { servers: shownServers(settings, teamFiles), mcpConsent: { given: true }, definition: { steps: [step] } },
    unit: { step: step.name },
    ...{ expert: "developer", settings, teamFiles, hostEnv, scratch: tempDir(), secrets: new Secrets([JOB_TOKEN]) },
    signal: new AbortController().signal,
    openShell: (config) => openPlainShell({ hostEnv, ...config }),
    confirmCommand: async () => null,
    report: ({ text }) => notes.push(text),
    ...overrides,
  };
  let offered;
  const { remarks } = await withServers(context, async (extras) => {
    offered = extras.tools.map(({ name }) => name);
    await talk((part, input = {}) => extras.tools.find(({ name }) => name.includes(part)).run(input));
    return { remarks: { concerns: [] } };
  });
  return { offered, notes: notes.join("\n"), concerns: remarks.concerns.join("\n") };
}

async function serve(handle) {
  const http = createHttpServer(handle);
  await once(http.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => http.close().closeAllConnections());
  return `http://127.0.0.1:${http.address().port}/mcp`;
}

test("a stdio server's tools are offered as the API takes them, and what they say is quoted and cut", async () => {
  const { offered, notes, concerns } = await session({ command: "node server.mjs" }, async (call) => {
    expect(await call("docs_search", { a: 1 })).toContain("found");
    await expect(call("lookup", { unit: "y" })).rejects.toThrow("No unit y");
    const long = await call("chatter", { size: 100_000 });
    expect(long).toMatch(/^<untrusted_server_output>\n<\\\/untrusted_server_output>x+\n\[\d+ more characters left out/);
    expect(long.length).toBeLessThan(12_200);
    await expect(call("crash")).rejects.toThrow("ended with exit code 3. Go on without it.");
  });
  expect(offered).toHaveLength(6);
  expect(notes).toMatch(/odd_key \(the model's API would refuse its schema\), old_draft/);
  expect(concerns).toBe("The developer went on without the MCP server units, which ended with exit code 3.");
});

test("an HTTP server gets its header, and a call that hangs ends the session", async () => {
  const transport = new StreamableHTTPServerTransport({ sessionIdGenerator: randomUUID });
  await createServer().connect(transport);
  const seen = new Set();
  const url = await serve((request, response) => {
    seen.add(request.headers.authorization);
    transport.handleRequest(request, response);
  });
  const headers = { Authorization: `Bearer ${secret("key")}` };
  const { offered } = await session({ url, headers, seconds: 3, tools: ["lookup", "hang"] }, async (call) => {
    expect(await call("lookup", { unit: "h" })).toContain("3600000");
    await expect(call("hang")).rejects.toThrow("did not answer within 3 seconds");
    await expect(call("lookup", { unit: "h" })).rejects.toThrow("did not answer");
  });
  expect(offered).toEqual(["mcp__units__lookup", "mcp__units__hang"]);
  expect([...seen]).toEqual(["Bearer units-key-0123"]);
});

test.each([
  [{ command: "sleep 600", seconds: 0.2 }, "did not start and list its tools within 0.2 seconds"],
  [{ command: "node server.mjs --hang", seconds: 1.5 }, "did not start and list its tools"],
  [{ command: "no-such-server" }, "ended with exit code 127"],
  [{ command: "cat /dev/zero" }, "sent more than 4000000 bytes"],
  [{ command: "true", env: { A: secret("OTHER") } }, "needs the secret DEV_GENIUS_MCP_OTHER"],
  [{ command: "true", env: { A: secret("PATH") } }, "needs the secret DEV_GENIUS_MCP_PATH"],
  [{ command: "true", env: { A: secret("JOB") } }, "one of the job's own tokens"],
])("the conversation goes on without %j", async (server, why) => {
  expect(await session(server)).toMatchObject({ offered: [], concerns: expect.stringContaining(why) });
});

test.each([
  [() => {}, 0.3, "did not start"],
  [(_, response) => response.writeHead(401).end("Who are you?"), 60, "failed to start"],
  [
    (_, response) => response.writeHead(200, { "content-type": "application/json" }).end(" ".repeat(5e6)),
    60,
    "sent more",
  ],
])("the conversation goes on without a bad HTTP server (%#)", async (handle, seconds, why) => {
  expect((await session({ url: await serve(handle), seconds })).concerns).toContain(why);
});

test("a failure stops the step only for a required server, and an optional one is not held against the change", async () => {
  const failing = (need) => ({ command: "echo $A >&2; exit 1", env: { A: secret("KEY") }, experts: { all: need } });
  await expect(session(failing("required"))).rejects.toMatchObject({ kind: "mcp", detail: "***\n" });
  expect(await session(failing("optional"))).toMatchObject({ concerns: "", notes: expect.stringContaining("code 1") });
});

test("consent covers only the settings and the code that it was given for, and must be found where it was given", async () => {
  const server = { command: "node server.mjs" };
  const settings = settingsOf({ ...server, network: true, experts: { developer: "recommended" } });
  for (const change of [{ settings }, { teamFiles: teamWith("other code") }])
    expect((await session(server, undefined, change)).concerns).toContain("has changed since consent was given");
  const confirmCommand = async () => "the comment is gone";
  await expect(session(server, undefined, { confirmCommand })).rejects.toThrow("cannot be confirmed");
});

test("whoever does QA gets no server that has the network", async () => {
  for (const server of [{ command: "node server.mjs", network: true }, { url: await serve(() => {}) }]) {
    const { offered, notes } = await session({ ...server, experts: { all: "required" } }, undefined, {
      step: { name: "qa", gate: "5-verify", expert: "architect" },
    });
    expect([offered, notes]).toEqual([[], ""]);
  }
});

test("tools get distinct names that the API takes, within a budget", () => {
  const tool = (name) => ({ name, description: "d".repeat(5_000), inputSchema: { type: "object" } });
  const names = ["a.b", "a/b", "a_b", "a_b", "搜索", `${"n".repeat(80)}1`, `${"n".repeat(80)}2`];
  const odd = [null, { name: "text", inputSchema: { type: "string" } }];
  const named = definitionsOf("units", [...names.map(tool), ...odd]).definitions.map(({ name }) => name);
  expect(new Set(named.filter((name) => /^[a-zA-Z0-9_-]{1,64}$/.test(name))).size).toBe(6);
  expect(named).toHaveLength(6);
  const many = definitionsOf(
    "units",
    Array.from({ length: 100 }, (_, index) => tool(`t${index}`)),
  );
  expect(JSON.stringify(many.definitions).length).toBeLessThan(24_100);
  expect(many.leftOut.at(-1)).toBe("t99 (there is no room for it)");
});

test.each([
  [{}, "mcp.units.command is missing. It must be a command, unless url is given"],
  [{ command: "a", url: "https://example.test" }, "mcp.units.url is"],
  [{ url: "http://example.test" }, "must be an https address"],
  [{ url: "https://a:b@example.test" }, "no password"],
  [{ command: "a", headers: { A: "b" } }, "mcp.units.headers is"],
  [{ command: "a", network: "maybe" }, "must be true or false"],
  [{ command: "a", experts: { developer: "requird" } }, "Did you mean required?"],
  [{ command: "a", experts: { develper: "required" } }, "mcp.units.experts.develper is not an expert"],
  [{ command: "a", network: true, experts: { QA_Tester: "optional" } }, "QA could see the developer's tests"],
])("the settings %j are refused", (server, message) => {
  const check = (settings) => checkServerExperts(shownServers(settings, new Map()), settings, new Map());
  expect(() => check(settingsOf(server))).toThrow(message);
});

test("a server may be given to a plugin's expert", () => {
  const settings = settingsOf({ command: "a", experts: { "threat-model": "required" } });
  const check = (files) => () => checkServerExperts(shownServers(settings, files), settings, files);
  expect(check(new Map())).toThrow("threat-model is not an expert");
  expect(check(new Map([["plugins/a/plugin.yml", { text: "experts:\n  threat-model: {}" }]]))).not.toThrow();
});

test("consent is asked for the expert whose turn it is, unless the run asks nobody", () => {
  const asks = (experts, role, unattended) => {
    const servers = shownServers(settingsOf({ command: "a", experts }), new Map());
    const state = { servers, definition: { steps: [DEVELOP], unattended }, plan: { tasks: [{ id: "T-001", role }] } };
    return lacksConsent(state, { step: "develop", tasks: ["T-001"] });
  };
  expect(asks({ devops: "optional" }, "devops")).toBe(true);
  expect(asks({ developer: "optional" }, "devops")).toBe(true);
  expect(asks({ devops: "optional" }, "backend-developer")).toBe(false);
  expect(asks({ all: "required" }, "devops", true)).toBe(false);
});

test("a yes that was written before the list was shown allows nothing", () => {
  const answer = (mcpAskedAt) => consent.apply({ mcpAskedAt }, { given: true }, { at: "2026-01-01T10:00:00Z" }).refusal;
  expect([undefined, "2026-01-01T10:00:01Z", "2026-01-01T09:59:59Z"].map(answer)).toEqual([
    "no-consent-asked",
    "consented-unseen",
    undefined,
  ]);
});

test("only a plain yes is consent", () => {
  const given = (comment) => parseCommand(comment).command?.given;
  expect(["/DG consent Ｙｅｓ.\r\nThanks", "/dg consent no\nIt is too broad"].map(given)).toEqual([true, false]);
  for (const comment of ["/dg consent", "/dg consent yes but not docs", "/dg consent yes\nexcept docs"])
    expect(parseCommand(comment).mistake).toContain("Nothing was allowed");
});
