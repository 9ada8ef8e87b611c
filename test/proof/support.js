import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openLab } from "../../src/proof/open-lab.ts";
import { prove } from "../../src/proof/prove.ts";
import { Repository } from "../../src/workspace/repository.ts";
import { openPlainShell, openSandbox } from "../../src/workspace/sandbox.ts";
import { cleanEnv, tempDir } from "../support/repos.js";

const MODULES = fileURLToPath(new URL("../../node_modules", import.meta.url));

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

/** A lab on `files` and a change to them. `calls` records what the shell was asked to run. */
export async function open(files, { change = {}, sandbox = false, env = {}, ...options } = {}) {
  const dir = tempDir();
  const repository = await Repository.create(join(dir, "repository"), cleanEnv);
  const edit = (tree, edits) => repository.edit(tree, Object.entries(edits));
  const base = await edit(null, files);
  const head = await edit(base, change);
  const config = { home: join(dir, "home"), hostEnv: cleanEnv, env, ports: [], mounts: [MODULES] };
  const inner = await (sandbox ? openSandbox : openPlainShell)(config);
  const calls = [];
  const run = (command, settings) => {
    calls.push({ command, ...settings });
    return inner.run(command, settings);
  };
  const shell = { sandboxed: inner.sandboxed, run };
  const scratch = join(dir, "scratch");
  const lab = await openLab({ repository, shell, scratch, base, head, commands: {}, seconds: 120, ...options });
  const judge = async (how) =>
    (await prove(lab, repository, { base, head, kind: "change", scope: "all", ...how })).proof;
  return { dir, lab, repository, base, head, edit, calls, judge };
}

export const outcomes = (run) => run.tests.map(({ id, status }) => `${status} ${id}`);
