// A bug report that is mostly a screenshot leads to a pull request with the page before and after.
import { readFileSync } from "node:fs";
import { call, edit, signOff, submit, turn, usual } from "../feature/scenario.js";

const own = (path) => readFileSync(new URL(path, import.meta.url));
const SHEET = "demo/demo.css";

/** A demo page for the example library. Nothing says how to serve it. */
export const files = Object.fromEntries(
  ["demo/index.html", "demo/demo.js", SHEET].map((path) => [path, `${own(path)}`]),
);

export const issue = { title: "On the demo page, an error runs into the text below it", body: "It looks like this:" };

/** Shown below the issue's text. */
export const attachments = { "screenshot.png": own("screenshot.png") };

export const label = "dg:bug";

const refused = (text) => ({
  path: "/demo/",
  width: 640,
  actions: [
    { do: "type", on: "Duration", text },
    { do: "click", on: "Convert" },
  ],
});
export const page = refused("one hour and a half, or a little more");

export const task = {
  id: "T-001",
  title: "Let the demo's result grow with its text",
  kind: "untestable",
  description: "The result on the demo page takes as many lines as it needs, and the hint moves down.",
  files: { create: [], modify: [SHEET], test: [] },
  criteria: [{ id: "AC-1", requirement: "R-1", text: "A long error does not cover the hint", check: "inspection" }],
  pages: [page],
  tests: [],
  conventions: [],
  context: `In the screenshot the error wraps, but the hint stays where it was. See the height at ${SHEET}:43.`,
  nonGoals: ["The wording of the error"],
  dependsOn: [],
  size: "S",
  architecture: "sign-off",
};

const plan = {
  summary: "The result has a fixed height of one line. Make that its least height.",
  expected: "A long error and the hint below it can both be read",
  tasks: [task],
};

export const script = [
  ["plan", [submit(plan)]],
  ["architecture", [submit({ responses: [{ ...signOff, note: "Fits as planned." }] })]],
  ...usual("docs"),
  [
    "develop",
    [
      turn(edit(SHEET, "height: 42px", "min-height: 42px"), call("open_page", page)),
      submit({
        summary: "The result grows with its text.",
        rootCause: `\`output\` was one line high (${SHEET}:43), so further lines spilled over what follows.`,
        evidence: [],
      }),
    ],
  ],
  [
    "qa",
    [
      turn(call("open_page", { ...refused("a fortnight on Tuesday"), width: 375 })),
      submit({ evidence: [{ criterion: "AC-1", location: { file: SHEET, line: 43 } }] }),
    ],
  ],
  ...usual("review"),
];
