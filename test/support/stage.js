import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { load } from "js-yaml";
import { afterAll, onTestFinished } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { performAction } from "../../src/coordinator/action/job.ts";
import { EXAMPLES, setStage } from "../demo/stage.js";
import { inProcessExecutor } from "../standins/github/index.js";
import { bundles } from "./bundles.js";
import { installScript } from "./install.js";
import { tempDir } from "./repos.js";

const MANIFEST = load(readFileSync(join(import.meta.dirname, "../../action.yml"), "utf8"));

export const FEATURE_REPO = join(EXAMPLES, "feature/repo");

/** The shipped workflows, without the megabytes of the bundle that every job would fetch. */
async function withoutBundle() {
  const built = tempDir();
  await installScript(built, "");
  // These add jobs for every pull request and every push to the base, and have tests of their own.
  for (const name of ["verify", "checks"]) rmSync(join(built, `install/.github/workflows/dev-genius-${name}.yml`));
  return built;
}

/**
 * For tests that differ only after the same opening, which is then played once. `open` makes the stage, passing `closing`
 * on to it. The function returned gives the stage as it was after the first `count` of the `acts`.
 */
export function sharedOpening(open, ...acts) {
  const closers = [];
  afterAll(() => Promise.all(closers.map((close) => close())));
  const moments = [];
  let stage;
  return async (count = acts.length) => {
    stage ??= await open({ closing: (close) => closers.push(close) });
    moments[Math.min(count, moments.length - 1)]?.();
    while (moments.length <= count) {
      await acts[moments.length - 1]?.(stage);
      moments.push(stage.github.snapshot());
    }
    for (const record of [stage.github.jobs, stage.github.requests]) record.length = 0;
    return stage;
  };
}

/** The feature example on both stand-ins, for one test. Jobs run in this process, unless an `executor` is given. */
export async function featureStage({ closing = onTestFinished, ...options } = {}) {
  const defaults = {
    dir: tempDir(),
    built: options.executor ? bundles() : await withoutBundle(),
    executor: (settings) => inProcessExecutor(performAction, MANIFEST, settings),
    repo: FEATURE_REPO,
    issue: feature.issue,
    script: feature.script,
    sandbox: false,
  };
  const stage = await setStage({ ...defaults, ...options });
  closing(stage.close);
  const { github } = stage;
  const said = () =>
    github
      .comments(1)
      .filter(({ user }) => user.type === "Bot")
      .map(({ body }) => body);
  return Object.assign(stage, {
    /** The bot's comments, less the status comment. */
    posts: () => said().filter((body) => !body.includes(":status -->")),
    lastPost: () => stage.posts().at(-1),
    statusComments: () => said().filter((body) => body.includes(":status -->")),
    branches: () =>
      github.git("for-each-ref", "--format=%(refname:short)", "refs/heads/dg").split("\n").filter(Boolean),
    events: (run = "1-1") =>
      github
        .git("show", `dg/board/${run}:.dev-genius/events.jsonl`)
        .trim()
        .split("\n")
        .map((line) => JSON.parse(line)),
  });
}
