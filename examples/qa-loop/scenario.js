// QA, who cannot see the developer's tests, finds a case that they missed. The work goes back, and passes the second time.
import {
  addTest,
  addTests,
  editReadme,
  lock,
  planning,
  QA_TESTS,
  qaTests,
  SOURCE,
  source,
  submit,
  testCase,
  turn,
  usual,
  verification,
  work,
  write,
} from "../feature/scenario.js";

export { issue } from "../feature/scenario.js";
export const comments = ["/dg run"];
export const boardPages = ["GENESIS.md"];

/** Remembers only the unit before. */
export const forgetful = source
  .replace("const seen = new Set();", "let previous;")
  .replace("seen.has(unit)", "unit === previous")
  .replace("seen.add(unit);", "previous = unit;");

export const bug = {
  priority: "P1",
  title: "A repeated unit is accepted when another stands between",
  steps: 'Call parseDuration("1s2m3s").',
  expected: "A RangeError that names s.",
  actual: "It returns 124000.",
  test: `${QA_TESTS} > finds a repeat that is not adjacent`,
};

const regression = testCase(
  "names a unit that comes back later",
  'assert.throws(() => parseDuration("1h2m3h"), /unit h is given twice/);',
);

export const script = [
  ...planning,
  ["develop", [turn(addTests, lock), turn(write(SOURCE, forgetful), editReadme), submit(work)]],
  ["qa", [turn(write(QA_TESTS, qaTests)), submit({ evidence: [], bugs: [bug] })]],
  [
    "develop",
    [
      turn(addTest(regression), lock),
      turn(write(SOURCE, source)),
      submit({ ...work, summary: "parseDuration sums the parts, and remembers every unit that it has seen." }),
    ],
  ],
  ["qa", [submit(verification)]],
  ...usual("review", "rescan"),
];
