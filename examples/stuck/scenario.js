// The developer patches each example that QA reports, and never the cause. After three rounds the run stops for a person.
import {
  addTest,
  addTests,
  editReadme,
  lock,
  planning,
  QA_TESTS,
  SOURCE,
  submit,
  testCase,
  testFile,
  turn,
  work,
  write,
} from "../feature/scenario.js";
import { forgetful } from "../qa-loop/scenario.js";

export { issue } from "../feature/scenario.js";
export const comments = ["/dg run"];

/** What QA tries in each round. */
const REPEATS = [
  { text: "1s2s", unit: "s" },
  { text: "1m2m", unit: "m" },
  { text: "1ms2ms", unit: "ms" },
  { text: "1s2m3s", unit: "s" },
];

const refuses = ({ text, unit }) =>
  testCase(`refuses ${text}`, `assert.throws(() => parseDuration("${text}"), /unit ${unit} is given twice/);`);

function develop(round) {
  const reported = REPEATS.slice(0, round);
  const units = ["h", ...reported.map(({ unit }) => unit)].join("|");
  const patched = write(
    SOURCE,
    forgetful.replace("unit === previous", `unit === previous && /^(${units})$/.test(unit)`),
  );
  const turns =
    round === 0
      ? [turn(addTests, lock), turn(patched, editReadme)]
      : [turn(addTest(refuses(reported.at(-1))), lock), turn(patched)];
  return ["develop", [...turns, submit(work)]];
}

function verify(round) {
  const { text, unit } = REPEATS[round];
  const bug = {
    priority: "P1",
    title: `${text} is accepted`,
    steps: `Call parseDuration("${text}").`,
    expected: `A RangeError that names ${unit}.`,
    actual: "It returns the sum.",
    test: `${QA_TESTS} > refuses ${text}`,
  };
  const tests = testFile(REPEATS.slice(0, round + 1).map(refuses));
  return ["qa", [turn(write(QA_TESTS, tests)), submit({ evidence: [], bugs: [bug] })]];
}

export const script = [...planning, ...REPEATS.flatMap((_, round) => [develop(round), verify(round)])];
