import { once } from "node:events";
import { createServer } from "node:http";
import { connect } from "node:net";
import { homedir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { openTestbed } from "../../src/testing/open-testbed.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { caches, manifest } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { cleanEnv, tempDir, writeFiles } from "../support/repos.js";

// Every server here is on loopback, and no name reaches a real resolver.

async function lookup(name) {
  if (name === "localhost" || name.endsWith(".test")) return [{ address: "127.0.0.1", family: 4 }];
  throw new Error(`${name} is unknown`);
}

/** Notes what it is asked. As a proxy, it leads every tunnel back to itself. */
export async function serve(status = 200) {
  const asked = [];
  const note = ({ method, url, headers }) =>
    asked.push([method, url, headers["proxy-authorization"] ?? []].flat().join(" "));
  const server = createServer((request, response) => {
    note(request);
    response.writeHead(status).end(status === 200 ? "served" : "");
  }).on("connect", (request, socket) => {
    note(request);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    socket.pipe(connect(server.address().port, "127.0.0.1")).pipe(socket);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  return { asked, port: server.address().port };
}

export async function labWith(context, { setup, files, change = {}, home = {}, hostEnv, sandbox, ...options }) {
  needs(context, "bubblewrap", "curl");
  const [dir, HOME] = [tempDir(), tempDir()];
  writeFiles(HOME, home);
  const repository = await Repository.create(join(dir, "repository"), cleanEnv);
  const base = await repository.edit(null, Object.entries({ "package.json": manifest("node --test"), ...files }));
  const head = await repository.edit(base, Object.entries(change));
  const machine = {
    ...cleanEnv,
    HOME,
    RUSTUP_HOME: caches.RUSTUP_HOME,
    PYENV_ROOT: join(homedir(), ".pyenv"),
    ...hostEnv,
  };
  const config = { home: join(dir, "home"), hostEnv: machine, env: {}, ports: [], mounts: [], lookup, ...sandbox };
  const shell = await openSandbox(config);
  const commands = setup ? { setup: `{ ${setup}; } > got` } : {};
  const testbed = await openTestbed({
    repository,
    shell,
    scratch: dir,
    base,
    head,
    commands,
    seconds: 120,
    ...options,
  });
  return { testbed, base };
}

/** What the set-up command printed. */
export async function setUp(context, options) {
  const { testbed, base } = await labWith(context, options);
  return (await testbed.runCommand(base, "cat got")).output;
}
