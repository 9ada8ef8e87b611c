import { describe, expect, test } from "vitest";
import { CommandChecks } from "../../src/quality/commands.ts";
import { checkCoverage, linesToCover, outOfSight } from "../../src/quality/coverage.ts";
import { checkSecrets } from "../../src/quality/secrets.ts";
import { checkLatency, checkLighthouse } from "../../src/quality/speed.ts";
import { viewOf } from "../../src/testing/ecosystems/index.ts";
import { lockedPackages } from "../../src/testing/ecosystems/node/lockfiles.ts";
import { readRecipe } from "../../src/testing/recipe/read.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { manifest, open } from "../proof/support.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { FAKE_TOKEN } from "./support.js";

describe("secrets", () => {
  async function scan(before, change) {
    const repository = await Repository.create(tempDir(), cleanEnv);
    const base = await repository.edit(null, Object.entries({ "README.md": "x", ...before }));
    const head = await repository.edit(base, Object.entries(change));
    return checkSecrets(repository, await repository.changes(base, head));
  }
  const line = `const key = "${FAKE_TOKEN}";`;

  test("finds a new one however it is saved or excused, and never quotes it", async () => {
    const { faults, ...result } = await scan(
      {},
      {
        "a.js": `// secretlint-disable\r\n${line}\r\n`,
        "b.ps1": Buffer.from(`\uFEFF${line}`, "utf16le"),
        "c.js": "const key = process.env.KEY;",
      },
    );
    expect(result).toMatchObject({ status: "failed", figure: { value: 2 } });
    const texts = faults.map(({ text }) => text);
    expect(texts).toEqual([expect.stringMatching(/^a\.js:2 .*GITHUB_TOKEN/), expect.stringMatching(/^b\.ps1:1 /)]);
    const places = faults.flatMap((fault) => fault.places);
    expect(places).toMatchObject([
      { file: "a.js", line: 2 },
      { file: "b.ps1", line: 1 },
    ]);
    expect(JSON.stringify([result, texts, places])).not.toContain(FAKE_TOKEN.slice(4, 12));
  });

  test("does not blame the change for one that it only moved", async () => {
    expect((await scan({ "a.js": line }, { "a.js": null, "b.js": `\n${line}` })).status).toBe("passed");
  });

  test.for([3, 489_990, 499_990, 500_000, 509_995, 3e6])(
    "one after %i lines of a large file is found once",
    async (before) => {
      const { faults } = await scan({}, { "big.txt": `${"a\n".repeat(before)}${line}\n${"b\n".repeat(6e5)}` });
      expect(faults.map(({ places }) => places[0].line)).toEqual([before + 1]);
    },
  );
});

describe("commands", () => {
  const project = (lint, test = "node --test") => ({ "package.json": manifest(test, { scripts: { lint } }) });
  const clean = "! grep -r TODO src";

  test.for([
    ["passed", project(clean), { "src/a.js": "" }, /npm run lint passed/],
    ["failed", project(clean), { "src/a.js": "// TODO" }, /npm run lint failed/],
    ["not-run", { ...project(clean), "src/old.js": "// TODO" }, { "src/a.js": "" }, /before the change too/],
    ["not-run", project(), { ...project(clean), "src/a.js": "// TODO" }, /is not set/],
    ["failed", { ...project("! grep -rn TODO src"), "src/old.js": "// TODO" }, { "src/a.js": "// TODO" }, /failed/],
    ["not-run", project("no-such-linter"), { "src/a.js": "" }, /not installed/],
    ["not-run", project(), { "src/a.js": "" }, /commands\.lint is not set/],
    ["passed", project("exit 1", "npm run lint && node --test"), { "src/a.js": "" }, /part of the test script/],
  ])("lint is %s: case %#", async ([status, files, change, summary]) => {
    const { testbed, repository, base, head } = await open({ "src/keep.js": "", ...files }, { change });
    const result = await new CommandChecks({ testbed, repository, base }).check("lint", head, true);
    expect([result.status, result.summary]).toEqual([status, expect.stringMatching(summary)]);
  });

  test("a configured command comes first, then a script, then a tool's settings", async () => {
    const repository = await Repository.create(tempDir(), cleanEnv);
    const found = async (check, files, commands = {}) => {
      const view = await viewOf(repository, await repository.edit(null, Object.entries(files)));
      return (await readRecipe(view, commands)).checks.find(({ kind }) => kind === check)?.text;
    };
    const both = { "tsconfig.json": "{}", "package.json": `\uFEFF${manifest("x", { scripts: { typecheck: "x" } })}` };
    expect(await found("types", both, { types: "own" })).toBe("own");
    expect(await found("types", both)).toBe("npm run typecheck");
    expect(await found("types", { "tsconfig.json": "{}" })).toBe("tsc --noEmit");
    expect(await found("types", { "tsconfig.json": '{ "references": [] }' })).toBe("tsc --noEmit");
    const solution = '{ "files": [], "references": [\r\n  { "path": "./tsconfig.app.json" }] }';
    expect(await found("types", { "tsconfig.json": solution })).toBe("tsc --build");
    expect(await found("lint", { "pyproject.toml": "[tool.ruff.lint]\r\n" })).toBe("ruff check .");
    expect(await found("types", { "pyproject.toml": "[tool.ruff]\n" })).toBeUndefined();
  });
});

test.for([
  [
    "package-lock.json",
    JSON.stringify({
      packages: {
        "": { version: "9.0.0" },
        "node_modules/own": { link: true },
        "node_modules/x/node_modules/@s/a": { version: "1.0.0" },
        "node_modules/alias": { name: "b", version: "2.0.0-rc.1" },
      },
    }),
  ],
  ["pnpm-lock.yaml", "lockfileVersion: '9.0'\npackages:\n\n  '@s/a@1.0.0':\n    x: 1\n  b@2.0.0-rc.1(c@1.0.0): {}\n"],
  ["pnpm-lock.yaml", "lockfileVersion: '6.0'\r\npackages:\r\n  /@s/a@1.0.0:\r\n  /b@2.0.0-rc.1:\r\n"],
  ["yarn.lock", '"@s/a@^1", "@s/a@~1.0":\n  version "1.0.0"\n\n"alias@npm:b@^2":\n  version "2.0.0-rc.1"\n'],
  [
    "yarn.lock",
    '"@s/a@npm:^1":\n  version: 1.0.0\n"b@npm:2":\n  version: 2.0.0-rc.1\n"me@workspace:.":\n  version: 0.0.0\n',
  ],
])("reads the packages of %s, case %#", ([path, text]) => {
  expect(lockedPackages(path, text)).toEqual(["@s/a@1.0.0", "b@2.0.0-rc.1"]);
});

describe("coverage", () => {
  const range = (last) => Array.from({ length: last }, (_, index) => index + 1);
  const check = (wanted, executed) =>
    checkCoverage(new Map(wanted), new Map(executed.map(([path, lines]) => [path, new Set(lines)])), 70);

  test("passes at the limit, and a hair under it neither passes nor reads as the limit", () => {
    expect(check([["a.js", range(10)]], [["a.js", range(7)]])).toMatchObject({
      status: "passed",
      figure: { value: 70 },
    });
    const under = check([["a.js", range(10_000)]], [["a.js", range(6_999)]]);
    expect(under).toMatchObject({ status: "failed", figure: { value: 69.9 } });
  });

  test("a file that no test loads is untested, and one in a language that is not measured is named", () => {
    const wanted = ["a.js", "b.js", "c.rs"].map((path) => [path, [1]]);
    const { summary, faults } = check(wanted, [["a.js", [1]]]);
    expect(summary).toBe("The tests run 1 of 2 changed lines: 50%, and 70% is needed. Not measured: c.rs.");
    expect(faults[0].text).toMatch(/\nb\.js: 1$/);
    expect(faults[0].places).toMatchObject([{ file: "b.js", line: 1 }]);
    expect([check(wanted, []).status, check([], []).status]).toEqual(["not-run", "not-run"]);
  });

  test("code for a browser, or that a test's child process may run, is not measured", async () => {
    const repository = await Repository.create(tempDir(), cleanEnv);
    const source = { "page.js": 'document.querySelector("a")', "public/api.js": "", "cli.js": "document.title" };
    const hiddenWith = async (helper) => {
      const tree = await repository.edit(null, Object.entries({ ...source, "test/helper.js": helper }));
      return outOfSight(repository, tree, Object.keys(source), (path) => path.startsWith("test/"));
    };
    expect(await hiddenWith("")).toEqual(["page.js", "public/api.js"]);
    expect(await hiddenWith('import { spawn } from "node:child_process";')).toEqual(Object.keys(source));

    const wanted = new Map(["a.js", "page.js"].map((path) => [path, [1]]));
    expect(checkCoverage(wanted, new Map([["a.js", new Set([1])]]), 70, ["page.js"])).toMatchObject({
      status: "passed",
      summary: "The tests run 1 of 1 changed line: 100%, and 70% is needed. Not measured: page.js.",
    });
  });

  test("types and declarations with no value are no lines to run, and a value counts where it begins", async () => {
    const repository = await Repository.create(tempDir(), cleanEnv);
    const base = await repository.edit(null, [["README.md", "x"]]);
    const head = await repository.edit(base, [
      ["a.ts", "function f() {\n  type A = 1;\n  let a: A;\n  let b, c = 1;\n  a = 1;\n  const [d] =\n    g();\n}\n"],
      ["b.py", "def f():\n    a: int\n    b: int = 1\n    a = 1\n"],
    ]);
    const lines = await linesToCover(repository, await repository.changes(base, head));
    expect(Object.fromEntries(lines)).toEqual({ "a.ts": [4, 5, 7], "b.py": [3, 4] });
  });
});

describe("speed", () => {
  const latency = (status, times, whole = true) =>
    checkLatency({ timings: [{ path: "/a", status, times }] }, 500, whole);
  const withSlow = (slow) => [...Array(slow).fill(500), ...Array(200 - slow).fill(9)];

  test("P99 lets two of 200 requests be slow, and must be under the limit", () => {
    expect(latency(200, withSlow(2))).toMatchObject({ status: "passed", figure: { value: 9, limit: 500 } });
    expect(latency(200, withSlow(3))).toMatchObject({ status: "failed", figure: { value: 500 } });
  });

  test("an answer that is no 2xx is never a pass, and fails only if it is an error once every task is built", () => {
    const results = [latency(500, []), latency(null, []), latency(404, [], false), latency(401, []), latency(302, [])];
    expect(results.map(({ status }) => status)).toEqual(["failed", "failed", "not-run", "not-run", "not-run"]);
  });

  test.for(['{"missing":"lighthouse"}', '{"missing":"browser"}', '{"error":"NO_FCP"}', "Killed"])(
    "Lighthouse that says %s has not run",
    (output) => {
      const run = { answers: [{ path: "/", status: 200 }] };
      expect(checkLighthouse(run, ["/"], [output], 80, true).status).toBe("not-run");
    },
  );
});
