import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { issue, SOURCE, script, source, TESTS } from "../../examples/feature/scenario.js";
import { FEW_MUTANTS, featureRepo } from "../support/local-run.js";
import { commitFiles, git, tempDir, writeFiles } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { machine } from "./machine.js";

shareTestRuns();

const REQUEST = `${issue.title}\n\n${issue.body}`;
const RUN = ["run", "--no-sandbox", "--finish", "merge", REQUEST];

/** A clone that is on a topic branch, and has never needed the files of `main`, which holds settings. */
function cloneWith(...flags) {
  const origin = featureRepo({ "notes.txt": "first", ".github/dev-genius.yml": "proof: { mutants: 3 }\n" });
  git(origin, "config", "uploadpack.allowFilter", "true");
  commitFiles(origin, { "notes.txt": "second" });
  git(origin, "branch", "topic");
  commitFiles(origin, { ...FEW_MUTANTS, ".github/dev-genius/notes.md": "Ours" });
  const dir = tempDir();
  git(dir, "clone", "--quiet", "--no-single-branch", "--branch=topic", ...flags, `file://${origin}`, ".");
  return { origin, dir };
}

async function buildAndVerify({ dg }, dir, env) {
  const base = git(dir, "rev-parse", "HEAD");
  expect((await dg(dir, RUN, env)).all).toMatch(/2 of 2 requirements proven.*Merged dg\/work\/local-1/s);
  expect(git(dir, "show", `HEAD:${SOURCE}`)).toBe(source.trimEnd());
  expect(JSON.parse((await dg(dir, ["verify", "--base", base, "--json"], env)).stdout).verdict).toBe("proven");
  git(dir, "fsck");
}

test.for(["--filter=blob:none", "--filter=tree:0", "--depth=1"])("a sparse clone with %s works", async (flag) => {
  await buildAndVerify(await machine(), cloneWith(flag, "--sparse").dir, { GIT_DEFAULT_HASH: "sha256" });
});

test("dg verify fetches what a partial clone lacks, and says so when it cannot", async () => {
  const { dg } = await machine([]);
  const args = ["verify", "--base", "HEAD~", "--json"];
  expect(JSON.parse((await dg(cloneWith("--filter=tree:0").dir, args)).stdout).verdict).toBeDefined();
  const { origin, dir } = cloneWith("--filter=blob:none");
  rmSync(origin, { recursive: true });
  expect(await dg(dir, args)).toMatchObject({
    exitCode: 2,
    all: expect.stringMatching(/partial clone.*git fetch origin/s),
  });
});

test("a clone that has lost an object is told which file", async () => {
  const dir = featureRepo({ "notes.txt": "lost" });
  commitFiles(dir, { [SOURCE]: source });
  rmSync(join(dir, ".git/objects", git(dir, "rev-parse", "HEAD:notes.txt").replace(/^../, "$&/")));
  const { all } = await (await machine([])).dg(dir, ["verify", "--base", "HEAD~"]);
  expect(all).toMatch(/The clone lacks the content of notes\.txt.*git fsck/s);
});

test("a SHA-256 repository works", async () => {
  const dir = featureRepo(FEW_MUTANTS);
  rmSync(join(dir, ".git"), { recursive: true });
  git(dir, "init", "--quiet", "--initial-branch=main", "--object-format=sha256");
  commitFiles(dir, {});
  await buildAndVerify(await machine(), dir);
});

test("a checkout of another user works once safe.directory lists it, which dg says", async () => {
  const local = await machine();
  const dir = featureRepo(FEW_MUTANTS);
  // Only root can give a folder away, and this is git's own switch for the same effect.
  const bin = tempDir();
  const asAnother = `#!/bin/sh\nGIT_TEST_ASSUME_DIFFERENT_OWNER=1 exec ${git(dir, "--exec-path")}/git "$@"\n`;
  writeFileSync(join(bin, "git"), asAnother, { mode: 0o755 });
  const env = { PATH: `${bin}:${process.env.PATH}` };
  expect((await local.dg(dir, RUN, env)).all).toMatch(/another user owns.*--global --add safe\.directory/s);
  git(local.home, "config", "--file", ".gitconfig", "safe.directory", dir);
  await buildAndVerify(local, dir, env);
});

test("dg verify runs the tests on the line endings that the attributes give", async () => {
  const { dg } = await machine([]);
  const dir = featureRepo({ ".gitattributes": "*.bat text eol=crlf\n" });
  const check = `test("has DOS line ends", () => assert.equal(readFileSync("run.bat", "utf8"), "echo\\r\\n"));\n`;
  const tests = `import { readFileSync } from "node:fs";\n${readFileSync(join(dir, TESTS), "utf8")}${check}`;
  commitFiles(dir, { "run.bat": "echo\r\n", [TESTS]: tests });
  expect(JSON.parse((await dg(dir, ["verify", "--base", "HEAD~", "--json"])).stdout).verdict).toBe("proven");
});

test.for([".gitattributes", ".git/info/attributes"])(
  "a plan that needs a file which %s filters fails gate 1",
  async (path) => {
    const { dg, model } = await machine([
      script[0],
      ...Array(3).fill([script[1][0], Array(4).fill(script[1][1].at(-1))]),
    ]);
    const dir = featureRepo(FEW_MUTANTS);
    writeFiles(dir, { [path]: "src/** filter=vault\n" });
    commitFiles(dir, {});
    expect((await dg(dir, RUN)).all).toContain(`${SOURCE} is under the git filter "vault"`);
    expect(model.requestsOf("develop")).toEqual([]);
  },
);
