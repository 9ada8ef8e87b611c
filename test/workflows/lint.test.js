import { readdirSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { needs } from "../support/needs.js";
import { cleanEnv, git } from "../support/repos.js";
import { installWith } from "./install.js";

async function installed() {
  const dir = await installWith("");
  // Only inside a repository does actionlint check a local action's inputs.
  git(dir, "init", "--quiet");
  return dir;
}

function lint(dir, program, ...args) {
  const files = readdirSync(join(dir, ".github/workflows")).map((name) => `.github/workflows/${name}`);
  return execa(program, [...args, ...files], { cwd: dir, env: cleanEnv, extendEnv: false, all: true, reject: false });
}

describe.each([
  ["the shipped workflows", installed],
  ["this repository's workflows", () => join(import.meta.dirname, "../..")],
])("%s", (_, folder) => {
  test("pass actionlint", async (context) => {
    needs(context, "actionlint");
    // The key is newer than actionlint's schema.
    const { all, exitCode } = await lint(await folder(), "actionlint", "-ignore", 'unexpected key "cache-mode"');
    expect(exitCode, all).toBe(0);
  });

  test("pass zizmor", async (context) => {
    needs(context, "zizmor");
    const { all, exitCode } = await lint(await folder(), "zizmor", "--offline", "--strict-collection", "--no-progress");
    expect(exitCode, all).toBe(0);
  });
});
