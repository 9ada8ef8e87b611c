import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { symlink } from "node:fs/promises";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { load } from "js-yaml";
import { cleanEnv, tempDir } from "../support/repos.js";

const ROOT = join(import.meta.dirname, "../..");
export const MANIFEST = load(readFileSync(join(ROOT, "app.yml"), "utf8"));

/** Probot's variables for an App on the stand-in, which is reached as an Enterprise Server is. */
export const variablesFor = (app) => ({
  APP_ID: `${app.id}`,
  PRIVATE_KEY: app.privateKey,
  WEBHOOK_SECRET: app.secret,
  GHE_HOST: new URL(app.site.serverUrl).host,
  GHE_PROTOCOL: "http",
});

/** Starts the bundled `dg serve` on loopback. It rejects, with what was printed, if that ends before it listens. */
export async function serve(built, variables, { cwd = tempDir(), args = [], tmp = tempDir() } = {}) {
  // Probot is not in the bundle.
  await symlink(join(ROOT, "node_modules"), join(built, "node_modules")).catch((error) => {
    if (error.code !== "EEXIST") throw error;
  });
  const env = { ...cleanEnv, HOST: "127.0.0.1", PORT: "0", LOG_FORMAT: "json", TMPDIR: tmp, ...variables };
  const child = spawn(process.execPath, [join(built, "dg.mjs"), "serve", ...args], { cwd, env });
  const exited = once(child, "close").then(([code]) => code);
  const server = {
    tmp,
    pid: child.pid,
    output: "",
    /** Returns the exit code. */
    stop(signal = "SIGTERM") {
      child.kill(signal);
      return exited;
    },
    pending: async () => Number(await (await fetch(`${server.url}/pending`)).text()),
    warnings: () =>
      server.output
        .split("\n")
        .flatMap((line) => (/^\{"level":[45]0/.test(line) ? JSON.parse(line) : []))
        .map(({ repository, msg }) => [repository, msg].filter(Boolean).join(": ")),
  };
  server.url = await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr])
      stream.on("data", (text) => {
        server.output += text;
        const url = server.url ?? /Listening on (http:[^"\s]+)/.exec(server.output)?.[1];
        if (url) resolve(url);
      });
    exited.then((code) => reject(new Error(`Exit ${code}: ${server.output}`)));
  });
  return server;
}

/** Waits until nothing is being delivered and no instance has work. */
export async function quiet(app, ...servers) {
  for (;;) {
    const delivered = app.deliveries.length;
    const pending = await Promise.all(servers.map((server) => server.pending()));
    if (app.sending.size === 0 && app.deliveries.length === delivered && pending.every((count) => count === 0)) return;
    await sleep(50);
  }
}
