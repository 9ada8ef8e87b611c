import { expect, test } from "vitest";
import { parseSettings } from "../../src/settings/parse.ts";

const CLEAN = `commands:
  test: npm test
budget:
  stepDollars: 5
experts:
  qa-tester:
    tier: capable
sandbox:
  ports: [5432]
`;

function problemOf(text) {
  try {
    parseSettings(text);
  } catch (error) {
    expect(error.kind).toBe("settings");
    return error.message;
  }
  throw new Error("The settings were accepted");
}

test.for([
  "",
  "\ufeff\r\n",
  "# nothing\n",
  "---\n",
  "budget:\nexperts:\n  planner:\nprices:\nsandbox:\n  env:\n  ports:\n",
])("%j gives the defaults", (text) => {
  expect(parseSettings(text)).toEqual(parseSettings(null));
  expect(parseSettings(text).budget.dollars).toBe(10);
});

test.for([
  ["a BOM and CRLF", `\ufeff${CLEAN.replaceAll("\n", "\r\n")}`],
  ["other letter case", CLEAN.replace("budget", "Budget").replace("capable", "CAPABLE").replace("test:", "TEST:")],
  ["kebab case", CLEAN.replace("stepDollars", "step-dollars")],
  ["snake case", CLEAN.replace("stepDollars", "step_dollars").replace("qa-tester", "qa_tester")],
  ["quoted numbers", CLEAN.replace(": 5", ': "5"').replace("5432", "'5432'")],
  ["a dollar sign", CLEAN.replace(": 5", ": $5")],
  ["full-width colons and digits", CLEAN.replace(/: ?/g, "：").replace("5", "５")],
  ["no-break spaces", CLEAN.replace(/^ +|(?<=:) /gm, (spaces) => "\u00a0".repeat(spaces.length))],
])("a file with %s reads like a clean one", ([, text]) => {
  expect(parseSettings(text)).toEqual(parseSettings(CLEAN));
  expect(parseSettings(text)).toMatchObject({ budget: { stepDollars: 5 }, sandbox: { ports: [5432] } });
});

test("commands and variables keep their text", () => {
  const text =
    "commands:\n  setup: |\n    cat <<E\n    Key：$5\n    E\n  test： echo A：５\n  lint: true\n  build:\n    a：b\n";
  const { commands, sandbox } = parseSettings(`${text}sandbox:\n  env:\n    Python_V: 3.10\n    EMPTY:\n`);
  expect(commands).toEqual({ setup: "cat <<E\nKey：$5\nE", test: "echo A：５", lint: "true", build: "a：b" });
  expect(sandbox.env).toEqual({ Python_V: "3.10", EMPTY: "" });
});

test("a model of one's own works with its price, and aliases work", () => {
  const prices =
    "prices:\n  a: &p { input: 1, output: 2, cache_write: 3, cache-read: $0.5 }\n  b: { <<: *p, input: 4 }\n";
  expect(parseSettings(`models:\n  cheap: b\n${prices}`).prices.b).toEqual({
    input: 4,
    output: 2,
    cacheWrite: 3,
    cacheRead: 0.5,
  });
});

test.for([
  ["budgte:\n  dollars: 1", "budgte is not a setting. Did you mean budget?"],
  ["dollars: 1", "Did you mean dollars, under budget?"],
  ["budget.dollars: 1", "Did you mean dollars, under budget?"],
  ["budget:\n  language: de", "Did you mean language, at the top level?"],
  ["limits:\n  zzzzzz: 1", "The keys here are turns, stepMinutes, commandMinutes."],
  ["experts:\n  planner:\n    tier: capible", "Did you mean capable?"],
  ["budget:\n  dollars: 1,500", 'budget.dollars is "1,500", but must be a number'],
  ["budget:\n  dollars: 0", "more than 0"],
  ["budget: 5", "must be a section"],
  ["- a", "The file is"],
  ["limits:\n  turns: 1.5", "a whole number"],
  ["sandbox:\n  mounts: [data]", "an absolute path"],
  ["sandbox:\n  env:\n    A-B: 1", "A-B is not a variable name"],
  ["prices:\n  a:\n    input: 1", "prices.a.output is missing"],
  ["models:\n  capable: claude-opus-56", "no price. Did you mean claude-opus-5-6?"],
  ["models:\n  cheap: constructor", "no price"],
  ["__proto__:\n  language: de", "__proto__ is not a setting"],
  ["budget:\n  dollars: 1\n  dollars: 2", "line 3: duplicated mapping key (dollars: 2)"],
  ["budget:\n  stepDollars: 1\n  step_dollars: 2", "budget.stepDollars is given twice"],
  ["language: de\ncommands:\n  test: a: b\n", "line 3"],
  ["language: de\n---\nlanguage: fr", "several YAML documents"],
  ["a: &a [*a]", "aliases"],
])("%j is refused with %j", ([text, message]) => {
  expect(problemOf(text)).toContain(message);
});

test("every mistake is named at once", () => {
  const message = problemOf("langauge: de\nbudget:\n  dollars: lots\nmodels:\n  cheap: other\n");
  expect(message).toMatch(/langauge.*\nbudget\.dollars.*\nmodels\.cheap/);
});

test("a huge file and an alias bomb are refused", () => {
  expect(problemOf(`# ${"é".repeat(33_000)}`)).toContain("over 64 KB");
  const levels = Array.from({ length: 12 }, (_, n) => `a${n + 1}: &a${n + 1} [${Array(9).fill(`*a${n}`)}]`);
  expect(problemOf(["a0: &a0 x", ...levels].join("\n"))).toContain("aliases");
});
