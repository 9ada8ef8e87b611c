// The requirements stand in a design-interrogator folder. One of them cannot be proven, and the maintainer defers it.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as feature from "../feature/scenario.js";

const { addTest, addTests, editReadme, lock, QA_TESTS, SOURCE, source, submit, TESTS, testCase, turn, write } = feature;

export const DESIGN = ".di/phases/07_documentation";
const folder = join(import.meta.dirname, "design");
const documents = readdirSync(folder, { recursive: true }).filter((path) => path.endsWith(".md"));
export const files = Object.fromEntries(
  documents.map((path) => [`${DESIGN}/${path}`, readFileSync(join(folder, path), "utf8")]),
);

export const issue = { title: "Build the parsing part of the design", body: "Formatting can wait." };
export const comments = ["/dg plan", "/dg approve", "/dg defer S-3 debt"];

const requirement = (id, text, quote) => ({ id, text, quote, status: "missing" });

// The analyst is wrong about the third: the old code refuses a minus sign too, so no test of it can go red.
export const scan = {
  ...feature.scan,
  requirements: [
    requirement("R-1", "A duration of several parts is their sum", "its value is their sum"),
    requirement("R-2", "A repeated unit is refused, and the message names it", "A unit given twice is refused"),
    requirement("R-3", "A duration with a minus sign is refused", "with a minus sign is refused"),
  ],
  leftOut: ["formatting a duration"],
};

export const task = {
  ...feature.task,
  criteria: [
    ...feature.task.criteria.map((criterion) => ({
      ...criterion,
      requirement: criterion.requirement.replace("R", "S"),
    })),
    { id: "AC-3", requirement: "S-3", text: "`-5s` throws a RangeError", check: "test" },
  ],
};

const minus = { criterion: "AC-3", tests: [`${TESTS} > refuses a minus sign`] };
const dangling = { criterion: "AC-3", tests: [`${QA_TESTS} > refuses a minus sign in any part`] };
const qaTests = `${feature.qaTests}\n${testCase("refuses a minus sign in any part", 'assert.throws(() => parseDuration("1h-5m"), RangeError);')}\n`;

export const replies = {
  ...feature.replies,
  scan: [submit(scan)],
  plan: [submit({ ...feature.plan, tasks: [task] })],
  develop: [
    turn(
      addTests,
      addTest(testCase("refuses a minus sign", 'assert.throws(() => parseDuration("-5s"), RangeError);')),
      lock,
    ),
    turn(write(SOURCE, source), editReadme),
    submit({ ...feature.work, evidence: [...feature.work.evidence, minus] }),
  ],
  qa: [turn(write(QA_TESTS, qaTests)), submit({ evidence: [...feature.verification.evidence, dangling] })],
};

export const script = Object.entries(replies);
