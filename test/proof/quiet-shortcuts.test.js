import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { readProduct, unfinished, unused } from "../../src/proof/shortcuts/unfinished/find.ts";
import { onlyRaisesFloors } from "../../src/proof/shortcuts/weakened/dropped.ts";
import { findWeakened } from "../../src/proof/shortcuts/weakened/find.ts";
import { blanketSuppressions } from "../../src/proof/shortcuts/weakened/suppressions.ts";
import { CommandChecks } from "../../src/quality/commands.ts";
import { cases } from "./cases/unfinished.js";
import { looser, noLooser, SOURCE } from "./cases/weakened.js";
import { changed, faults, manifest, nodeTests, open } from "./support.js";

/** Two trees in memory, since a process of git for each question would take most of the time. */
function inMemory(trees) {
  const blobs = new Map();
  const entry = (text) => {
    if (typeof text !== "string") return null;
    const sha = createHash("sha1").update(text).digest("hex");
    blobs.set(sha, text);
    return { sha, mode: "100644" };
  };
  const paths = (tree) => Object.keys(trees[tree]).filter((path) => trees[tree][path] !== null);
  return {
    files: async (tree) => new Map(paths(tree).map((path) => [path, entry(trees[tree][path])])),
    read: async (tree, path) => trees[tree][path] ?? null,
    git: { contents: async (names) => names.map((sha) => Buffer.from(blobs.get(sha))) },
    edit: async () => "edited",
    filesHolding: async (tree, words) =>
      paths(tree).filter((path) => words.some((word) => trees[tree][path].includes(word))),
    changes: async (from, to) =>
      [...new Set([...paths(from), ...paths(to)])]
        .filter((path) => trees[from][path] !== trees[to][path])
        .map((path) => ({ path, before: entry(trees[from][path]), after: entry(trees[to][path]) })),
  };
}

async function read(base, change) {
  const head = changed(base, change);
  const repository = inMemory({ base, head });
  const product = await readProduct(repository, await repository.changes("base", "head"), { before: [], after: [] });
  const testText = Object.keys(change)
    .flatMap((path) => (/test/.test(path) ? head[path] : []))
    .join("\n");
  return [
    ...(await findWeakened(repository, "base", "head")).findings,
    ...blanketSuppressions(product),
    ...unfinished(product, testText),
    ...(await unused(repository, "head", product, testText)),
  ];
}
const asOnWindows = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [
      path,
      text && `\uFEFF${text.replace(/\r?\n/g, "\r\n").replace("\uFEFF", "")}`,
    ]),
  );
const codes = (findings) => [...new Set(findings.map(({ code }) => code))];

describe("a weakened check", () => {
  test.each(Object.entries(looser))("is found: %s", async (_, [base, change]) => {
    const findings = await read({ ...SOURCE, ...base }, change);
    expect(codes(findings)).toEqual(["weakened-check"]);
    expect(Object.keys(change)).toContain(findings[0].file);
  });

  test.each(Object.entries(noLooser))("is not: %s", async (_, [base, change]) => {
    expect(await read({ ...SOURCE, ...base }, change)).toEqual([]);
  });

  test("is asked about when a pattern backtracks without end", async () => {
    const base = { [`${"a".repeat(60)}.py`]: "a = 1\n", "mypy.ini": "[mypy]\nstrict = True\n" };
    const findings = await read(base, { "mypy.ini": `${base["mypy.ini"]}exclude = ^(a+)+$\n` });
    expect(findings).toMatchObject([{ file: "mypy.ini", message: expect.stringContaining("take too long") }]);
  });

  test("is the same in files with a BOM and CRLF", async () => {
    const differing = [];
    for (const [name, [base, change]] of Object.entries({ ...looser, ...noLooser })) {
      const [was, is] = [{ ...SOURCE, ...base }, changed({ ...SOURCE, ...base }, change)];
      const found = await read(
        asOnWindows(was),
        asOnWindows(Object.fromEntries(Object.keys(change).map((path) => [path, is[path]]))),
      );
      if (found.length > 0 !== name in looser) differing.push(name);
    }
    expect(differing).toEqual([]);
  });

  test.each([
    ["a rule off", 5, 'eslint asks less of the source with "eqeqeq: off", where it had "eqeqeq: error".'],
    ["a file ignored", 6, 'eslint no longer checks src/fare.js, because of "ignores: src/fare.js".'],
    ["a step dropped", 6, 'CI no longer runs "eslint .".'],
  ])("is named with its line: %s", async (name, line, message) => {
    const [base, change] = looser[name];
    expect(await read({ ...SOURCE, ...base }, change)).toMatchObject([{ line, message }]);
  });

  test.each([
    ['{ "lines": 95 }', true],
    ['{ "lines": 80 }', false],
    ['{ "lines": 95, "all": false }', false],
  ])("a harness with a floor of 90 that becomes %s only raises it: %s", (after, expected) => {
    expect(onlyRaisesFloors('{ "lines": 90 }', after)).toBe(expected);
  });

  test("is shown by the base's settings where reading cannot order them", async () => {
    const opened = await open(
      {
        "package.json": manifest("npm run lint && node --test", { scripts: { lint: "node scripts/lint.cjs" } }),
        "scripts/lint.cjs": `const { banned } = require("../.lintrc.json");
          process.exitCode = +require("fs").readFileSync("half.js", "utf8").includes(banned);`,
        ".lintrc.json": '{ "banned": ">>" }',
        "half.js": "export const half = (n) => n;\n",
        "half.test.js": nodeTests('import { half } from "./half.js";', 'test("zero", () => assert.equal(half(0), 0));'),
      },
      {
        change: {
          ".lintrc.json": '{ "banned": "<<" }',
          "half.js": "export const half = (n) => n >> 1;\nexport function third(n) {}\n",
        },
      },
    );
    const proof = await opened.judge({ kind: "refactor" });
    expect([proof.verdict, faults(proof).sort()]).toEqual(["needs-approval", ["left-unfinished", "weakened-check"]]);
    const gate = await new CommandChecks(opened).check("lint", opened.head, false);
    expect(gate.faults).toMatchObject([{ files: [".lintrc.json"] }]);
  });
});

describe.each(Object.entries(cases))("%s", (code, rows) => {
  test.each(Object.entries(rows))("%s", async (_, [base, change]) => {
    expect(codes(await read(base, change))).toEqual(code === "honest" ? [] : [code]);
  });
});
