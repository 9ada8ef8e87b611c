import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { OUTLINES } from "../../src/pipeline/flows/built-in.ts";
import { jobRunsCode, ONLY_READING } from "../../src/steps/running-code.ts";
import { nodeExecutor, startGitHub } from "../standins/github/index.js";
import { bundles } from "../support/bundles.js";
import { tempDir } from "../support/repos.js";

const idle = (flow, scan) =>
  flow.steps.filter((def) => !def.person && !jobRunsCode(flow, def, scan)).map(({ name }) => name);

test("a job sets nothing up unless its step, or one that it goes on with, runs the repository's code", () => {
  expect(idle(OUTLINES.feature)).toEqual(["plan", "architecture", "docs", "review", "final-review"]);
  expect(idle(OUTLINES.bug)).toEqual(["plan", "architecture", "docs"]);
  expect(idle(OUTLINES.review)).toEqual(["pull-review"]);
  expect(idle(OUTLINES.idea)).toEqual(["brief", "prd", "design", "ui", "plan", "architecture", "docs"]);
  const steps = OUTLINES.feature.steps.map((def) => (def.name === "plan" ? { ...def, after: [{}] } : def));
  expect(idle(OUTLINES.feature, { history: { commitlint: true } })).not.toContain("plan");
  expect(idle({ steps })).not.toContain("plan");
});

test("no step that is said only to read opens a testbed, but for commitlint", () => {
  const folder = join(import.meta.dirname, "../../src/steps");
  const opening = readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith(".ts") && /testbedFor|runBaseline/.test(readFileSync(join(folder, path), "utf8")))
    .filter((path) => path !== "plan/subjects.ts")
    .map((path) => dirname(path).replace("idea/", ""));
  expect(opening).toContain("develop");
  expect(opening.filter((name) => ONLY_READING.includes(name))).toEqual([]);
});

test("a pull request's toolchains and packages are its base's, less what the workflow's own steps set up", async () => {
  const ci = (packages) => `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/setup-node@v7
        with: { node-version: 16 }
      - uses: denoland/setup-deno@v2
        with: { deno-version: 1.0.0 }
      - run: sudo apt-get install -y ${packages}
      - run: npm test
`;
  const [from, path] = [join(bundles(), "install"), ".github/workflows/dev-genius-verify.yml"];
  const workflow = readFileSync(join(from, path), "utf8");
  const files = {
    "package.json": '{ "scripts": { "test": "node --test" } }',
    ".github/workflows/ci.yml": ci("libvips-dev"),
    // The job ends before the proof, which other tests cover.
    [path]: workflow.replace(/# Set up your toolchain here.*/s, "- uses: denoland/setup-deno@v2\n"),
  };
  const github = await startGitHub({ dir: tempDir(), from, files });
  onTestFinished(github.close);
  const theirs = { ".github/workflows/ci.yml": ci("netcat").replace("16", "14"), "go.mod": "go 9.9\n" };
  github.openPull({ by: "outsider", title: "Tidy", files: theirs });
  github.queue.splice(0, Infinity, ...github.queue.filter((run) => run.path === path));
  const requests = github.requests.length;
  const { log } = await github.runNext(nodeExecutor());
  expect(log.match(/^Not run: .*/gm)).toEqual(["Not run: Install libvips-dev", "Not run: Set up node 16"]);
  expect(log).toContain("The workflow's own step sets up deno.");
  expect(github.requests).toHaveLength(requests);
});
