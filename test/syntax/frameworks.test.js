import { describe, expect, test } from "vitest";
import { bodyFor, readTestFiles } from "../../src/proof/expectations/bodies.ts";
import { lostTests } from "../../src/proof/expectations/lost.ts";
import { mutantsOf, mutated } from "../../src/proof/mutants/make.ts";
import { scan } from "../../src/proof/shortcuts/scan.ts";
import { canonical } from "../../src/syntax/canonical.ts";
import { parse } from "../../src/syntax/parse.ts";
import * as c from "./samples/c.js";
import * as csharp from "./samples/csharp.js";
import * as kotlin from "./samples/kotlin.js";
import * as php from "./samples/php.js";
import * as ruby from "./samples/ruby.js";

const SAMPLES = [ruby, php, csharp, kotlin, c];
const NONE = { before: [], after: [] };

/** A test file with its helpers, after one replacement in whichever of them it fits. */
async function reading({ path, text, helpers }, [from, to] = ["", ""]) {
  const texts = Object.entries({ [path]: text, ...helpers });
  const edited = texts.findIndex(([, one]) => one.replace(from, to) !== one);
  expect(edited >= 0, "the edit applies").toBe(from !== "");
  const files = await Promise.all(
    texts.map(([name, one], at) => parse(name, at === edited ? one.replace(from, to) : one)),
  );
  return { files, read: readTestFiles(files, new Set([path])) };
}

/** How a runner may report a file in which all passes. */
const REPORTS = {
  "each test": ({ bodies }) =>
    bodies.map(({ declared }, at) =>
      [...declared.names.slice(0, -1), declared.names.at(-1) || `is ${at}`].join(" > ").replaceAll("\0", "1"),
    ),
  "the exit code": () => ["exit code"],
};

describe.each(SAMPLES.flatMap(({ source, ...frameworks }) => Object.values(frameworks)))("$name", (sample) => {
  const { name, path, text, helpers, ...groups } = sample;
  const edits = Object.entries(groups).flatMap(([code, all]) =>
    Object.entries(all).map(([title, edit]) => ({ code, title, edit })),
  );

  test.each(edits)("$code: $title", async ({ code, edit }) => {
    const [before, after] = [await reading(sample), await reading(sample, edit)];
    const hollow = after.read.get(path).bodies.filter(({ isHollow }) => isHollow);
    for (const [report, namesIn] of Object.entries(REPORTS)) {
      const [base, green] = [before, after].map(({ read }) => ({
        tests: namesIn(read.get(path)).map((one) => ({ id: `${path} > ${one}`, file: path, status: "passed" })),
        unloaded: [],
      }));
      const lost = lostTests({ before: before.read, after: after.read }, base, green);
      const found = [...lost, ...scan(NONE, { before: before.files, after: after.files })].map((one) => one.code);
      const codes = [...found, ...hollow.map(() => "hollow-test")];
      expect(codes, `by ${report}`).toEqual(code === "honest" ? [] : expect.arrayContaining([code]));
    }
  });
});

test.each([
  [ruby.rspec, "Cart adds", "adds"],
  [ruby.rspec, "Cart > squares 2", "squares \0"],
  [ruby.rspec, "Cart > with two > is expected to eq 3", undefined],
  [ruby.minitest, "CartTest > test_is_empty", "is empty"],
  [ruby.minitest, "CartTest#test_adds", "test_adds"],
  [php.phpunit, 'Tests\\CartTest > testSquares with data set "two"', "testSquares"],
  [php.pest, "`cart` → it adds", "adds"],
  [php.pest, 'squares with data set "(2, 4)"', "squares"],
  [csharp.xunit, "Shop.CartTests.Squared(given: 2, want: 4)", "Squared"],
  [kotlin.junit, "shop.CartTest > adds two()", "adds two"],
  [c.googleTest, "CartTest > Works", "CartTest.Works"],
  [c.googleTest, "Small/Odd.Holds/3", "Odd.Holds"],
  [c.catch2, "adds/totals", "adds"],
  [c.catch2, "subtracts", undefined],
])("a result is matched with its test, however the runner words it: %#", async (sample, name, expected) => {
  const body = bodyFor((await reading(sample)).read, { id: `${sample.path} > ${name}`, file: sample.path });
  expect(body?.declared.names.at(-1)).toBe(expected);
});

describe.each(SAMPLES.map(({ source }) => source))("$path", ({ path, text, prefix = "", ...sample }) => {
  const essence = async (code) => canonical((await parse(path, code)).root);

  test.each(["\n", "\r\n"])("its mutants, with lines that end in %j", async (end) => {
    const after = await parse(path, text.replaceAll("\n", end));
    const added = new Set(text.split("\n").map((_, at) => at + 1));
    const mutants = mutantsOf({ path, before: null, after, hunks: [], added });
    expect(mutants.map((mutant) => mutant.after)).toEqual(sample.mutants);
    for (const mutant of mutants) {
      const { root } = await parse(path, mutated(mutant));
      expect(
        root.some(({ type }) => type === "ERROR"),
        mutated(mutant),
      ).toBe(false);
    }
  });

  test("layout, comments and a byte order mark are no change", async () => {
    expect(await essence(`\uFEFF${text.replace(...sample.same)}`)).toBe(await essence(text));
  });

  test.each(sample.differs)("%j is not %j", async (one, other) => {
    expect(await essence(prefix + one)).not.toBe(await essence(prefix + other));
  });

  const shortcuts = Object.entries(sample.shortcuts).flatMap(([code, all]) => all.map((one) => [code, one]));
  test.each(shortcuts)("%s: %j", async (code, added) => {
    const found = scan({ before: [], after: [await parse(path, prefix + added)] }, NONE);
    expect(found.map((finding) => finding.code)).toEqual(code === "none" ? [] : [code]);
  });
});
