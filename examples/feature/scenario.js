// A request, what the maintainer says, and the replies that stand in for the model.

export const issue = {
  title: "Accept compound durations such as 1h30m",
  body: "`parseDuration` should add up several parts, so that `1h30m` is 5400000.\n\nA unit given twice, as in `1h2h`, is surely a typo and should be refused with a message that names the unit.",
};

/** Each is commented once the bot has gone quiet. */
export const comments = ["/dg plan", "/dg approve"];

export const call = (name, input = {}) => ({ name, input });
export const turn = (...calls) => ({ calls });
export const submit = (result) => turn(call("submit", result));
export const write = (path, content) => call("write_file", { path, content });
export const edit = (path, from, to) => call("edit_file", { path, old_text: from, new_text: to });
export const lock = call("lock_tests");

/** A test file that imports `name` from `module`. */
export const testFile = (
  tests,
  name = "parseDuration",
  module = "duration",
) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { ${name} } from "../src/${module}.js";

${tests.join("\n\n")}
`;
export const testCase = (title, ...lines) => `test("${title}", () => {\n  ${lines.join("\n  ")}\n});`;

export const SOURCE = "src/duration.js";
export const TESTS = "test/duration.test.js";
export const QA_TESTS = "test/compound.test.js";

export const scan = {
  stack: [{ text: "ES modules, tested with node:test", file: "package.json", line: 6 }],
  modules: [
    { text: "Parses a duration with one unit", file: SOURCE, line: 3 },
    { text: "Tests of the parser", file: TESTS, line: 5 },
  ],
  patterns: [{ text: "Bad input throws a RangeError that quotes it", file: SOURCE, line: 5 }],
  requirements: [
    {
      id: "R-1",
      text: "A duration of several parts is their sum",
      quote: "should add up several parts",
      status: "missing",
    },
    {
      id: "R-2",
      text: "A repeated unit is refused, and the message names it",
      quote: "should be refused with a message that names the unit",
      status: "partial",
      evidence: { file: SOURCE, line: 5 },
    },
  ],
};

export const task = {
  id: "T-001",
  title: "Parse durations of several parts",
  kind: "feature",
  description: "`parseDuration(text)` takes one or more number-and-unit parts and returns their sum in milliseconds.",
  files: { create: [], modify: [SOURCE, "README.md"], test: [TESTS] },
  criteria: [
    { id: "AC-1", requirement: "R-1", text: "`1h30m` gives 5400000", check: "test" },
    { id: "AC-2", requirement: "R-2", text: "`1h2h` throws a RangeError that names `h`", check: "test" },
  ],
  tests: ["A compound duration", "A repeated unit"],
  conventions: ["Throw RangeError for bad input"],
  context: "The pattern at src/duration.js:4 allows one part. `ms` must be tried before `m`.",
  nonGoals: ["Fractions", "New units"],
  dependsOn: [],
  size: "S",
  architecture: "sign-off",
};

export const plan = { summary: "Match the text as a run of parts, and add them up.", tasks: [task] };

export const signOff = {
  task: "T-001",
  level: "sign-off",
  note: "Stays inside parseDuration. Check the whole text first.",
  modules: [],
};

/** Adds a test to the repository's own test file. */
export const addTest = (text) => edit(TESTS, 'test("refuses what', `${text}\n\ntest("refuses what`);

export const addTests = call("edit_file", {
  path: TESTS,
  old_text: 'test("refuses what',
  new_text: `test("adds up several parts", () => {
  assert.equal(parseDuration("1h30m"), 5_400_000);
});

test("names a repeated unit", () => {
  assert.throws(() => parseDuration("1h2h"), { name: "RangeError", message: /unit h is given twice/ });
});

test("refuses what`,
});

export const source = `const UNITS = { ms: 1, s: 1000, m: 60_000, h: 3_600_000 };

export function parseDuration(text) {
  if (!/^(\\d+(ms|s|m|h))+$/.test(text)) throw new RangeError(\`Not a duration: \${text}\`);
  const seen = new Set();
  let total = 0;
  for (const [, amount, unit] of text.matchAll(/(\\d+)(ms|s|m|h)/g)) {
    if (seen.has(unit)) throw new RangeError(\`The unit \${unit} is given twice: \${text}\`);
    seen.add(unit);
    total += Number(amount) * UNITS[unit];
  }
  return total;
}
`;

export const editReadme = edit("README.md", "milliseconds.", "milliseconds. Parts add up, as in `1h30m`.");

export const work = {
  summary: "parseDuration checks the whole text, then sums its parts and refuses a repeated unit.",
  evidence: [
    { criterion: "AC-1", tests: [`${TESTS} > adds up several parts`] },
    { criterion: "AC-2", tests: [`${TESTS} > names a repeated unit`] },
  ],
  assumptions: ["Parts may come in any order, so `30m1h` is accepted."],
};

export const qaTests = `import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDuration } from "../src/duration.js";

test("tells ms from m followed by s", () => {
  assert.equal(parseDuration("2m3s4ms"), 123_004);
});

test("finds a repeat that is not adjacent", () => {
  assert.throws(() => parseDuration("1s2m3s"), /unit s /);
});

test("refuses an empty text and a dangling number", () => {
  for (const text of ["", "1h30"]) assert.throws(() => parseDuration(text), RangeError);
});
`;

export const verification = {
  evidence: [
    { criterion: "AC-1", tests: [`${QA_TESTS} > tells ms from m followed by s`] },
    { criterion: "AC-2", tests: [`${QA_TESTS} > finds a repeat that is not adjacent`] },
  ],
};

/** The turns of each conversation, by step. */
export const replies = {
  scan: [turn(call("read_file", { path: SOURCE })), submit(scan)],
  plan: [submit(plan)],
  architecture: [submit({ responses: [signOff] })],
  docs: [submit({ contradictions: [] })],
  develop: [
    turn(addTests, call("lock_tests")),
    turn(write(SOURCE, source), editReadme, call("run", { command: "npm test" })),
    submit(work),
  ],
  qa: [turn(call("write_file", { path: QA_TESTS, content: qaTests }), call("run_tests")), submit(verification)],
  review: [submit({ findings: [] })],
  rescan: [submit({ modules: [{ text: "Parses a duration of one or more parts", file: SOURCE, line: 7 }], gaps: [] })],
};

export const script = Object.entries(replies);

/** The conversations of these steps, for a scenario in which they go as they do here. */
export const usual = (...steps) => steps.map((step) => [step, replies[step]]);
export const planning = usual("scan", "plan", "architecture", "docs");
