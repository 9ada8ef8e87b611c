import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, git, makeRepo, tempDir, writeFiles } from "../support/repos.js";
import { dgVerify, manifest, nodeTests, repoWith } from "./support.js";

const tests = (...lines) => nodeTests('import { fee } from "./fee.js";', ...lines);
const FREE = 'test("free", () => assert.equal(fee(0), 0));';
const FILES = {
  "package.json": manifest("node --test"),
  "fee.js": "export function fee(n) {\n  return n;\n}\n",
  "fee.test.js": tests(FREE, 'test("one", () => assert.equal(fee(1), 1));'),
};

test.concurrent("it compares from the merge base, leads with the verdict, and leaves the checkout as it was", async () => {
  const dir = makeRepo({ ...FILES, ".github/dev-genius.yml": "proof: { minMutants: 6 }" });
  git(dir, "switch", "--quiet", "--create", "topic");
  commitFiles(dir, {
    "fee.js": "export function fee(n) {\n  if (n > 99) {\n    return 99;\n  }\n  return n * 2;\n}\n",
    "fee.test.js": FILES["fee.test.js"].replace("fee(1), 1", "fee(1), 2"),
  });
  git(dir, "switch", "--quiet", "main");
  commitFiles(dir, { "later.test.js": tests('test("later", () => assert.equal(fee(3), 3));') });
  writeFiles(dir, { "fee.js": "unfinished", "notes.txt": "" });
  const state = () => [
    git(dir, "--no-optional-locks", "status", "--porcelain", "--ignored"),
    git(dir, "for-each-ref"),
    git(dir, "count-objects"),
    readFileSync(join(dir, ".git/index")),
  ];
  const before = state();
  const { stdout, exitCode } = await dgVerify(dir, ["--base", "main", "--head", "topic"]);
  expect(state()).toEqual(before);
  expect(exitCode).toBe(1);
  expect(stdout).toMatch(/^needs-approval: .*\n\nfee\.test\.js:5 \[needs-approval\] changed-expectation\n/);
  expect(stdout).toMatch(/fee\(1\), 1\) +\| .*fee\(1\), 2\)/);
  expect(stdout).toContain("fee.js:3 [note] not-covered");
  expect(stdout).toContain("fee.js:2 [note] mutant-survived");
  expect(stdout).toContain("Coverage: 2 of 3 changed lines");
  expect(stdout).not.toContain("later");
});

test.concurrent("the base runs once, except for what failed on it", async () => {
  const [dir, log] = [tempDir(), (name) => `(await import("node:fs")).appendFileSync(process.env.LOG, "${name}");`];
  const files = {
    ...FILES,
    "fee.test.js": tests(FREE, log("p")),
    "red.test.js": tests('test("red", () => assert.fail());', log("f")),
  };
  const repo = repoWith(files, { "README.md": "Fees." });
  const env = { LOG: join(dir, "log"), XDG_CACHE_HOME: dir };
  await dgVerify(repo, undefined, env);
  const { proof } = await dgVerify(repo, undefined, env);
  expect(proof).toMatchObject({ verdict: "preserved", alreadyFailing: ["red.test.js > red"] });
  expect([...readFileSync(env.LOG, "utf8")].sort().join("")).toBe("ffffppp");
});

test.concurrent("tests that need the change's own settings ask for approval, and are not called failed", async () => {
  const change = {
    "package.json": manifest("MODE=on node --test"),
    "on.test.js": tests('test("on", () => assert.ok(process.env.MODE));'),
  };
  const { proof } = await dgVerify(repoWith(FILES, change));
  expect(proof).toMatchObject({ verdict: "needs-approval", findings: [{ code: "harness-changed" }] });
});

test.concurrent("a change that mends the base's install, and most of its tests, is judged", async () => {
  const needing = (folder) => manifest("node --test", { dependencies: { rate: `file:${folder}` } });
  const files = {
    ...FILES,
    "package.json": needing("gone.tgz"),
    "rate/package.json": '{ "name": "rate", "version": "1.0.0" }',
    "fee.test.js": tests(FREE, ...[1, 2, 3, 4, 5].map((n) => `test("${n}", () => assert.equal(fee(${n}), ${2 * n}));`)),
    ".github/dev-genius.yml": "proof: { mutants: 1 }",
  };
  const { proof } = await dgVerify(repoWith(files, { "package.json": needing("rate"), "fee.js": ["n;", "2 * n;"] }));
  expect([proof.verdict, proof.failToPass?.length]).toEqual(["proven", 5]);
});

function shallowClone() {
  const origin = makeRepo(FILES);
  git(origin, "switch", "--quiet", "--create", "topic");
  commitFiles(origin, { "README.md": "Fees." });
  const dir = tempDir();
  git(dir, "clone", "--quiet", "--depth=1", "--no-single-branch", `file://${origin}`, ".");
  return dir;
}

const withScript = (script) => () => repoWith({ ...FILES, "package.json": manifest(script) }, { "README.md": "Fees." });
const HANGS = { "fee.test.js": tests(FREE, 'test("spins", () => { for (;;); });') };

test.concurrent.each(
  [
    ["no repository", tempDir, "HEAD", 2, /not in a git checkout/],
    ["an unknown ref", () => makeRepo(FILES), "nope", 2, /--base nope names no commit.*\nCheck the spelling/],
    ["a shallow clone", shallowClone, "origin/main", 2, /shallow.*\nRun git fetch --unshallow/],
    ["no project", () => repoWith({ "a.txt": "" }, { "a.txt": "a" }), "HEAD~", 2, /tests cannot be found/],
    [
      "no tests",
      () => repoWith({ "package.json": FILES["package.json"] }, { "a.md": "" }),
      "HEAD~",
      1,
      /No test passed.*\n.*Add a test/,
    ],
    [
      "a command that tests nothing",
      withScript("echo ok"),
      "HEAD~",
      2,
      /still passes with fee.test.js broken[\s\S]*commands\.test/,
    ],
    [
      "tests that load neither with nor without the change",
      () => repoWith({ ...FILES, "fee.test.js": tests('import "absent";', FREE) }, { "fee.js": ["n;", "n + 0;"] }),
      "HEAD~",
      2,
      /No test passes\. The first to fail is fee\.test\.js[\s\S]*absent/,
    ],
    ["a runner that is not installed", withScript("./jest"), "HEAD~", 2, /is not installed/],
    ["a cut-off report", withScript("echo '<testsuite><testcase' > r.xml"), "HEAD~", 2, /cut off/],
    ["an enormous report", withScript("truncate -s 9G r.xml"), "HEAD~", 2, /over 50 MB/],
    [
      "a hang",
      () => repoWith({ ...FILES, ".github/dev-genius.yml": "proof: { quietSeconds: 3 }" }, HANGS),
      "HEAD~",
      1,
      /seems to hang[\s\S]*--timeout/,
    ],
  ].map(([name, ...row]) => [name, row]),
)("%s ends with the cause and the fix", async (_, [make, base, code, text]) => {
  const { exitCode, stdout, stderr } = await dgVerify(make(), ["--base", base]);
  expect({ exitCode, said: stdout + stderr }).toEqual({ exitCode: code, said: expect.stringMatching(text) });
});
