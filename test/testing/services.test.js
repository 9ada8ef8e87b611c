import { once } from "node:events";
import { chmodSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, onTestFinished, test, vi } from "vitest";
import { runTool } from "../../src/agent/tools/run.ts";
import { EMPTY_RECIPE } from "../../src/domain/outputs/recipe.ts";
import { serverFor } from "../../src/testing/services/servers/index.ts";
import { parseImage } from "../../src/testing/services/servers/server.ts";
import { withServices } from "../../src/testing/services/with-services.ts";
import { openPlainShell, openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { manifest, nodeTests, open, outcomes } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { cleanEnv, tempDir, writeFiles } from "../support/repos.js";

const ENGINE = fileURLToPath(new URL("../standins/container-engine.js", import.meta.url));
const SOURCE = { kind: "ci", file: ".github/workflows/ci.yml", place: "test" };
const SET_UP = { network: [] };

const service = (image, host, container = host, env = {}) => ({
  name: "db",
  image,
  env,
  ports: [{ host, container }],
  source: SOURCE,
});

/** A PATH on which these programs come first. No test reaches this machine's own container engine. */
function pathWith(programs = {}) {
  const [dir, all] = [tempDir(), { docker: "exit 1", podman: "exit 1", ...programs }];
  for (const [name, text] of Object.entries(all)) {
    writeFiles(dir, { [name]: `#!/bin/sh\n${text}\n` });
    chmodSync(join(dir, name), 0o755);
  }
  return `${dir}:${cleanEnv.PATH}`;
}

async function shellWith(services, { open = openSandbox, programs, servicePorts, ...config } = {}) {
  const hostEnv = { PATH: pathWith(programs) };
  const inner = await open({ home: tempDir(), hostEnv, env: {}, ports: [], mounts: [], ...config });
  const [notes, root] = [[], tempDir()];
  const shell = withServices(
    { services, servicePorts },
    { shell: inner, scratch: tempDir(), onProgress: (text) => notes.push(text) },
  );
  const run = async (command, options) => (await shell.run(command, { root, seconds: 60, ...options })).output.trim();
  return { run, notes };
}

/** Stands for a person's own database, and counts its visitors. */
async function ownServer() {
  const own = { visits: 0 };
  const server = createServer((socket) => {
    own.visits++;
    socket.on("error", () => null).end("own\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return Object.assign(own, { port: server.address().port, close: () => once(server.close(), "close") });
}

test.for([
  ["postgres", "PostgreSQL", "postgres"],
  ["public.ecr.aws/docker/library/postgres:16.2-alpine@sha256:ab", "PostgreSQL", "/usr/lib/postgresql/16/bin/postgres"],
  ["postgis/postgis:15-3.4", "PostgreSQL", "/usr/lib/postgresql/15/bin/postgres"],
  ["pgvector/pgvector:0.8.0-pg17", "PostgreSQL", "/usr/lib/postgresql/17/bin/postgres"],
  ["registry.test:5000/mysql:8", "MySQL or MariaDB", "mysqld"],
  ["mariadb:11", "MySQL or MariaDB", "mariadbd"],
  ["valkey/valkey:8", "Redis or Valkey", "valkey-server"],
  ["postgrest/postgrest", undefined, undefined],
])("%s is %s, and is first looked for as %s", ([image, name, program]) => {
  const server = serverFor(image);
  expect([server?.name, server?.programs(parseImage(image))[0]]).toEqual([name, program]);
});

test("PostgreSQL has CI's user, keeps what set-up did and nothing else, and is no way out", async (context) => {
  needs(context, "bubblewrap", "PostgreSQL");
  const env = { POSTGRES_USER: "app", POSTGRES_PASSWORD: "it's $ecret", POSTGRES_DB: 'my "db"' };
  const clients = { PGHOST: "localhost", PGUSER: "app", PGPASSWORD: env.POSTGRES_PASSWORD, PGDATABASE: 'my "db"' };
  const { run } = await shellWith([service("postgres:99", 5432, 5432, env)], { env: clients });
  const outside = tempDir();
  writeFiles(outside, { note: "private" });
  expect(await run("psql -c 'create table t as select 1 n'", SET_UP)).toBe("SELECT 1");
  const first = await run(`psql -Atc 'insert into t values (2)' -c 'select count(*) from t' \
    -c "select length(string_agg(repeat('é', 1000), '')) from generate_series(1, 9)" -c "select pg_read_file('${outside}/note')"
    psql -Atc "select repeat('x', 9999999)" | wc -c; PGPASSWORD=wrong psql -c ''`);
  expect(first).toMatch(/^INSERT 0 1\n2\n9000\nERROR: .*No such file.*\n10000000\n.*password authentication failed/);
  expect(await run("psql -Atc 'select count(*) from t'", { root: tempDir(), servicesOnDemand: true })).toBe("1");
});

test("with no sandbox, a person's own server is left alone, whether or not there is a way round it", async (context) => {
  needs(context, "bubblewrap", "redis-server");
  const own = await ownServer();
  const services = [service("redis:7", own.port, 6379)];
  const count = `redis-cli -p ${own.port} incr n`;
  const { run } = await shellWith(services, { open: openPlainShell });
  expect([await run(count, SET_UP), await run(count)]).toEqual(["1", "2"]);
  const bare = await shellWith(services, { open: openPlainShell, programs: { bwrap: "exit 1" } });
  await expect(bare.run(count)).rejects.toThrow(`Port ${own.port}, where the tests expect a service, is in use`);
  const without = await shellWith([], { open: openPlainShell, servicePorts: [own.port] });
  expect(await without.run(count)).toContain("Connection refused");
  expect(own.visits).toBe(0);
  await own.close();
  expect([await bare.run(count), await bare.run(count)]).toEqual(["1", "1"]);
  expect(await bare.run(`redis-cli -p ${own.port} shutdown nosave; sleep 0.5`)).toMatch(/db .* failed:.*by itself\.$/s);
});

test("a port in sandbox.ports is left to the person's own server", async (context) => {
  needs(context, "bubblewrap");
  const { port } = await ownServer();
  const { run, notes } = await shellWith([service("mongo", port), service("nginx", 80)], { ports: [port] });
  expect(await run(`cat < /dev/tcp/127.0.0.1/${port}`)).toBe("own");
  expect(notes).toEqual([expect.stringContaining("(nginx, from .github/workflows/ci.yml, test) is not offered")]);
});

test("a service that cannot be had is named, with its source and what to install", async () => {
  const fails = async (image, programs) =>
    (await shellWith([service(image, 6000)], { open: openPlainShell, programs })).run("true").catch((error) => error);
  expect(await fails("mongo:7")).toMatchObject({
    message:
      "The service db (mongo:7, from .github/workflows/ci.yml, test) cannot be started: no container engine answers.",
    fix: expect.stringMatching(/^Install and start Docker or Podman\. .* list 6000 in sandbox\.ports/),
  });
  expect(await fails("valkey/valkey", { "valkey-server": "exit 1" })).toMatchObject({
    message: expect.stringContaining("did not start"),
    fix: expect.stringContaining("apt-get install redis-server"),
  });
});

const engineIn = (state) => ({ docker: `exec '${process.execPath}' '${ENGINE}' '${state}' "$@"` });

test("a container engine runs any image, with no network and no mount, and keeps nothing", async (context) => {
  needs(context, "bubblewrap", "redis-server");
  const state = tempDir();
  const interrupted = new AbortController();
  const store = service("example/store:1", 7000, 6379, { NOTE: "a 'b'\n$c" });
  const { run } = await shellWith([store], { programs: engineIn(state), signal: interrupted.signal });
  const count = "redis-cli -p 7000 incr n";
  expect([await run(count, SET_UP), await run(count)]).toEqual(["1", "2"]);
  const root = tempDir();
  const cut = run(`${count} > n; sleep 60`, { root });
  await vi.waitFor(() => expect(readFileSync(join(root, "n"), "utf8")).toBe("2\n"), 60_000);
  interrupted.abort(new Error("Interrupted."));
  await expect(cut).rejects.toThrow("Interrupted.");
  expect(readdirSync(join(state, "containers"))).toEqual([]);
  const calls = readFileSync(join(state, "calls"), "utf8").trim().split("\n").map(JSON.parse);
  expect(calls.find(([verb]) => verb === "create")).toEqual(
    expect.arrayContaining(["--network=none", "--env=NOTE=a 'b'\n$c", "docker.io/example/store:1"]),
  );
});

test("judged runs, an agent's tests and its commands each find the service as set-up left it", async (context) => {
  needs(context, "bubblewrap", "redis-server");
  const hostEnv = { PATH: pathWith() };
  const shell = await openSandbox({ home: tempDir(), hostEnv, env: {}, ports: [], mounts: [] });
  const command = (text) => [{ text, dir: ".", source: SOURCE }];
  const recipe = {
    ...EMPTY_RECIPE,
    services: [service("redis", 6379)],
    setup: command("redis-cli set n 40"),
    prepare: command("redis-cli incr n"),
    test: command("node --test"),
  };
  const counts = nodeTests(
    'import { execSync } from "node:child_process";',
    'test("counts", () => assert.equal(Number(execSync("redis-cli incr n")), 42));',
  );
  const { testbed, base } = await open(
    { "package.json": manifest("node --test"), "a.test.js": counts },
    { shell, recipe },
  );
  const passed = ["passed a.test.js > counts"];
  expect(outcomes(await testbed.runTests(base))).toEqual(passed);
  const copy = await testbed.openWorkingCopy(base);
  expect(await runTool(copy, testbed.shell, 60).run({ command: "redis-cli incr n" })).toBe("Exit code 0.\n42");
  expect(outcomes(await copy.runTests())).toEqual(passed);
});
