import { existsSync } from "node:fs";
import { homedir, tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { oneAtATime } from "../../src/domain/promises.ts";
import { prove } from "../../src/proof/prove.ts";
import { openTestbed } from "../../src/testing/open-testbed.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { openPlainShell, openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { cleanEnv, commitFiles, makeRepo, tempDir } from "../support/repos.js";
import { runDg } from "../support/run-dg.js";

export const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));

/** Gives a project this repository's vitest, with no download. */
export const LINK_VITEST = `mkdir -p node_modules/.bin && ln -s '${MODULES}/vitest' node_modules/ && ln -s ../vitest/vitest.mjs node_modules/.bin/vitest`;

export function manifest(test, more = {}) {
  const content = { name: "sample", version: "1.0.0", type: "module", ...more, scripts: { test, ...more.scripts } };
  return `${JSON.stringify(content, null, 2)}\n`;
}

export const nodeTests = (...lines) =>
  ['import assert from "node:assert/strict";', 'import { before, describe, test } from "node:test";', ...lines].join(
    "\n",
  );

export const vitestTests = (...lines) =>
  ['import { beforeAll, describe, expect, test } from "vitest";', ...lines].join("\n");

/** A testbed on `files` and a change to them. `calls` records what the shell was asked to run. */
export async function open(files, { change = {}, sandbox = false, env = {}, ports = [], ...options } = {}) {
  const dir = tempDir();
  const repository = await Repository.create(join(dir, "repository"), cleanEnv);
  const edit = (tree, edits) => repository.edit(tree, Object.entries(edits));
  const base = await edit(null, files);
  const head = await edit(base, change);
  const config = { home: join(dir, "home"), hostEnv: { ...cleanEnv, HOME: homedir() }, env, ports, mounts: [MODULES] };
  const inner = await (sandbox ? openSandbox : openPlainShell)(config);
  const calls = [];
  const run = (command, settings) => {
    calls.push({ command, ...settings });
    return inner.run(command, settings);
  };
  const shell = { sandboxed: inner.sandboxed, run };
  const scratch = join(dir, "scratch");
  const testbed = await openTestbed({ repository, shell, scratch, base, head, commands: {}, seconds: 120, ...options });
  const judge = async (how) =>
    (
      await prove(testbed, repository, {
        base,
        head,
        kind: "change",
        scope: "all",
        limits: { mutants: 1, mutantMinutes: 3 },
        ...how,
      })
    ).proof;
  return { dir, testbed, repository, base, head, edit, calls, judge };
}

export const outcomes = (run) => run.tests.map(({ id, status }) => `${status} ${id}`);

/** `files` after each change in turn. A change gives a path its text, null, or `[from, to]` to replace a part. */
export function changed(files, ...changes) {
  const result = { ...files };
  for (const [path, edit] of changes.flatMap(Object.entries)) {
    const text = Array.isArray(edit) ? result[path].replace(...edit) : edit;
    if (text === result[path]) throw new Error(`The change to ${path} changes nothing.`);
    result[path] = text;
  }
  return result;
}

/** Shared by the runs of one test file, as a person's own would be. It is removed when the file ends. */
let home = "";
export const caches = {
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  GOCACHE: join(tmpdir(), `dg-test-go-cache-${userInfo().uid}`),
  RUSTUP_HOME: process.env.RUSTUP_HOME ?? join(homedir(), ".rustup"),
};

const inTurn = oneAtATime();

/** Runs `dg verify`. `proof` is what it printed as JSON, if anything. */
export async function dgVerify(cwd, args = ["--base", "HEAD~", "--json"], env = {}) {
  if (!existsSync(home)) home = tempDir();
  const result = await inTurn(() => runDg(cwd, ["verify", ...args], { ...cleanEnv, HOME: home, ...caches, ...env }));
  return { ...result, proof: args.includes("--json") ? JSON.parse(result.stdout) : undefined };
}

/** A person's repository, with `files` and then a commit of the changes. */
export function repoWith(files, ...changes) {
  const dir = makeRepo(files);
  commitFiles(dir, changed(files, ...changes));
  return dir;
}

export const faults = (proof) => proof.findings.filter(({ level }) => level !== "note").map(({ code }) => code);
