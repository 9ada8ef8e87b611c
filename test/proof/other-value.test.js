import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { editsOf, RESULT_RANK } from "../../src/proof/mutants/edits.ts";
import { parse } from "../../src/syntax/parse.ts";
import { needs } from "../support/needs.js";
import { cleanEnv } from "../support/repos.js";

async function otherValueIn(path, source) {
  const { root } = await parse(path, source);
  const edits = root.find(() => true).flatMap(editsOf);
  return edits.find(({ rank }) => rank === RESULT_RANK).text;
}

const printed = (program, ...words) => execFileSync(program, words, { env: cleanEnv, encoding: "utf8" });

// A mutant that returned the same value would survive any test, and blame honest ones.
test("in Python, another result has the same type and another value", async (context) => {
  needs(context, "python3");
  const text = await otherValueIn("a.py", "def f(value):\n    return value\n");
  const program = `from datetime import *
from decimal import Decimal
from fractions import Fraction
values = [1, "a", [1], (1,), {1}, frozenset([1]), date.today(), datetime.now(), timedelta(2), Decimal(1), Fraction(1)]
print([value for value in values if (other := ${text}) == value or type(other) is not type(value)])`;
  expect(printed("python3", "-c", program)).toBe("[]\n");
});

test("and one whose type allows no other is still replaced", async (context) => {
  needs(context, "python3");
  const text = await otherValueIn("a.py", "def f(value):\n    return value\n");
  const program = `import collections, enum
class Key(tuple): pass
values = [Key([1]), collections.namedtuple("P", "x")(1), collections.OrderedDict(a=1), enum.Enum("E", "a").a, lambda: 0, range(2), 1j]
print([value for value in values if (${text}) == value])`;
  expect(printed("python3", "-c", program)).toBe("[]\n");
});

test("in JavaScript too", async () => {
  const other = new Function("value", `return ${await otherValueIn("a.js", "function f(value) { return value; }")}`);
  for (const value of [0, "", [], 0n, 2n, Symbol.iterator, Math.abs, new Date(), { a: 1 }]) {
    expect(other(value)).not.toEqual(value);
    expect(typeof other(value)).toBe(typeof value);
  }
});

test("in Ruby too", async (context) => {
  needs(context, "ruby");
  const text = await otherValueIn("a.rb", "def f(value) = value");
  const program = `require "set"; require "date"
values = [1, 1.5, 1r, "a", :a, [], [1], {}, { a: 1 }, Set[1], Time.now, Date.today, Struct.new(:a).new(1), Object.new, 1..2]
p values.select { |value| other = ${text}; other.class != value.class || (other == value rescue false) }`;
  expect(printed("ruby", "-e", program)).toBe("[]\n");
});

test("in PHP too", async (context) => {
  needs(context, "php");
  const text = await otherValueIn("a.php", "<?php fn ($value) => $value;");
  const program = `class Own { public $a; } $own = new Own; $own->a = 1;
foreach ([1, 1.5, true, "a", [], [1], ["a" => 1], $own, (object) ["a" => 1], new DateTime, new DateTimeImmutable] as $value) {
  $other = ${text};
  if ($other == $value || get_debug_type($other) !== get_debug_type($value)) var_dump($value);
}`;
  expect(printed("php", "-r", program)).toBe("");
});
