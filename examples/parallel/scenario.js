// Two tasks on separate files are built side by side, merged by code and judged together. A third builds on both, and a
// last review covers the whole change.
import * as feature from "../feature/scenario.js";

const { lock, replies, submit, testCase, testFile, turn, usual, write } = feature;

export const issue = {
  title: "Read, write and tidy compound durations",
  body: `${feature.issue.body}\n\nAlso add \`formatDuration\`, which writes 5400000 as \`1h30m\`, and \`tidyDuration\`, which rewrites \`90m\` as \`1h30m\`.`,
};
export const comments = ["/dg plan", "/dg approve"];

/** A task that adds one function in a module of its own, with the replies that build and verify it. */
function addition({ number, name, module, does, dependsOn, source, example, qaExamples }) {
  const [id, requirement, criterion] = [`T-00${number}`, `R-${number + 1}`, `AC-${number + 1}`];
  const [file, tests, qaTests] = [`src/${module}.js`, `test/${module}.test.js`, `test/${module}-edges.test.js`];
  const checks = (title, examples) => {
    const lines = examples.map(([input, output]) => `assert.equal(${name}(${JSON.stringify(input)}), "${output}");`);
    return testFile([testCase(title, ...lines)], name, module);
  };
  return {
    requirement: { id: requirement, text: `${name} ${does}`, quote: name, status: "missing" },
    task: {
      ...feature.task,
      id,
      title: `Add ${name}`,
      description: `\`${name}\`, exported by ${file}, ${does}.`,
      files: { create: [file], modify: [], test: [tests] },
      criteria: [{ id: criterion, requirement, text: `\`${example[0]}\` gives \`${example[1]}\``, check: "test" }],
      tests: ["Hours and minutes"],
      conventions: ["Named exports"],
      context: "The units are at src/duration.js:1.",
      dependsOn,
    },
    develop: [
      turn(
        write(file, `export function ${name}() {}\n`),
        write(tests, checks("gives hours and minutes", [example])),
        lock,
      ),
      turn(write(file, source)),
      submit({ summary: `${name} ${does}.`, evidence: [{ criterion, tests: [`${tests} > gives hours and minutes`] }] }),
    ],
    qaTests: write(qaTests, checks("leaves out empty parts", qaExamples)),
    qaEvidence: { criterion, tests: [`${qaTests} > leaves out empty parts`] },
  };
}

export const format = addition({
  number: 2,
  name: "formatDuration",
  module: "format",
  does: "writes milliseconds as parts, largest first",
  dependsOn: [],
  example: [5_400_000, "1h30m"],
  qaExamples: [
    [3_601_001, "1h1s1ms"],
    [0, "0ms"],
  ],
  source: `const UNITS = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

export function formatDuration(milliseconds) {
  let rest = milliseconds;
  let text = "";
  for (const [unit, size] of Object.entries(UNITS)) {
    if (rest >= size) text += \`\${Math.floor(rest / size)}\${unit}\`;
    rest %= size;
  }
  return text || "0ms";
}
`,
});

const tidy = addition({
  number: 3,
  name: "tidyDuration",
  module: "tidy",
  does: "rewrites a duration in its largest units",
  dependsOn: ["T-001", "T-002"],
  example: ["90m", "1h30m"],
  qaExamples: [["59m60s", "1h"]],
  source: `import { parseDuration } from "./duration.js";
import { formatDuration } from "./format.js";

export function tidyDuration(text) {
  return formatDuration(parseDuration(text));
}
`,
});

const tasks = [feature.task, format.task, tidy.task];
const requirements = [...feature.scan.requirements, format.requirement, tidy.requirement];
const responses = tasks.map(({ id }) => ({ ...feature.signOff, task: id, note: "Fits as planned." }));

export const script = [
  ["scan", [submit({ ...feature.scan, requirements })]],
  ["plan", [submit({ summary: "Build the parser and the formatter apart, then join them.", tasks })]],
  ["architecture", [submit({ responses })]],
  ...usual("docs"),
  // Either of these two may start first, so each is known by its task.
  ["develop", replies.develop, "<task>\nid: T-001"],
  ["develop", format.develop, "<task>\nid: T-002"],
  [
    "qa",
    [
      turn(write(feature.QA_TESTS, feature.qaTests), format.qaTests),
      submit({ evidence: [...feature.verification.evidence, format.qaEvidence] }),
    ],
  ],
  ...usual("review"),
  ["develop", tidy.develop, "<task>\nid: T-003"],
  ["qa", [turn(tidy.qaTests), submit({ evidence: [tidy.qaEvidence] })]],
  ...usual("review", "review", "rescan"),
];
