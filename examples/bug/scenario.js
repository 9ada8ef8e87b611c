// A label leads, with no further word, to a pull request with a test that reproduces the bug.
import { readFileSync } from "node:fs";
import {
  addTest,
  edit,
  lock,
  SOURCE,
  signOff,
  submit,
  TESTS,
  testCase,
  testFile,
  turn,
  usual,
  write,
} from "../feature/scenario.js";

const sound = readFileSync(new URL(`../feature/repo/${SOURCE}`, import.meta.url), "utf8");

/** Laid over the example repository. */
export const files = { [SOURCE]: sound.replace("3_600_000", "360_000") };

export const issue = {
  title: "A timeout of 2h fires after 12 minutes",
  body: '`parseDuration("2h")` returns 720000. I expected 7200000.',
};

export const label = "dg:bug";

export const task = {
  id: "T-001",
  title: "Make an hour last 60 minutes",
  kind: "bugfix",
  description: "`parseDuration(text)` counts 3600000 milliseconds for each hour.",
  files: { create: [], modify: [SOURCE], test: [TESTS] },
  criteria: [{ id: "AC-1", requirement: "R-1", text: "`2h` gives 7200000", check: "test" }],
  tests: ["The reporter's example"],
  conventions: [],
  context: "The result is a tenth of what it should be, so look first at the table at src/duration.js:1.",
  nonGoals: ["New units"],
  dependsOn: [],
  size: "S",
  architecture: "sign-off",
};

export const planning = [
  ["plan", [submit({ summary: "Correct the length of an hour.", expected: "`2h` is 7200000 ms", tasks: [task] })]],
  ["architecture", [submit({ responses: [{ ...signOff, note: "Fits as planned." }] })]],
  ...usual("docs"),
];

export const reproduce = turn(addTest(testCase("reads hours", 'assert.equal(parseDuration("2h"), 7_200_000);')), lock);

const QA_TESTS = "test/units.test.js";
const qaTest = testCase(
  "each unit is 60 of the one below",
  'assert.equal(parseDuration("1h"), parseDuration("60m"));',
  'assert.equal(parseDuration("1m"), parseDuration("60s"));',
);

export const building = [
  [
    "develop",
    [
      reproduce,
      turn(edit(SOURCE, "360_000", "3_600_000")),
      submit({
        summary: "An hour is 3600000 ms.",
        rootCause: "The entry for h in UNITS (src/duration.js:1) lacks a zero, and no test used that unit.",
        evidence: [{ criterion: "AC-1", tests: [`${TESTS} > reads hours`] }],
      }),
    ],
  ],
  [
    "qa",
    [
      turn(write(QA_TESTS, testFile([qaTest]))),
      submit({ evidence: [{ criterion: "AC-1", tests: [`${QA_TESTS} > each unit is 60 of the one below`] }] }),
    ],
  ],
  ...usual("review"),
];

export const script = [...planning, ...building];
