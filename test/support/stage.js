import { join } from "node:path";
import { inject, onTestFinished } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { EXAMPLES, setStage } from "../demo/stage.js";
import { tempDir } from "./repos.js";

export const FEATURE_REPO = join(EXAMPLES, "feature/repo");

/** The feature example on both stand-ins, for one test. */
export async function featureStage(options = {}) {
  const defaults = {
    dir: tempDir(),
    built: inject("built"),
    repo: FEATURE_REPO,
    issue: feature.issue,
    script: feature.script,
    sandbox: false,
  };
  const stage = await setStage({ ...defaults, ...options });
  onTestFinished(stage.close);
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
