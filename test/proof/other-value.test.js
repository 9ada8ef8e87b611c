import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { editsOf, RESULT_RANK } from "../../src/proof/mutants/edits.ts";
import { parse } from "../../src/syntax/parse.ts";
import { needs } from "../support/needs.js";
import { cleanEnv } from "../support/repos.js";

// A mutant that returned the same value would survive any test, and blame honest ones.
test("in Python, another result has the same type and another value", async (context) => {
  needs(context, "python3");
  const { root } = await parse("a.py", "def f(value):\n    return value\n");
  const [{ text }] = root
    .find(() => true)
    .flatMap(editsOf)
    .filter(({ rank }) => rank === RESULT_RANK);
  const program = `from datetime import *
from decimal import Decimal
from fractions import Fraction
values = [1, "a", [1], (1,), {1}, frozenset([1]), date.today(), datetime.now(), timedelta(2), Decimal(1), Fraction(1)]
print([value for value in values if (other := ${text}) == value or type(other) is not type(value)])`;
  expect(execFileSync("python3", ["-c", program], { env: cleanEnv, encoding: "utf8" })).toBe("[]\n");
});
