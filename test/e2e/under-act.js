// Plays the feature example under act. Run inside a loopback-only namespace, with the built folder as argument.
import { join } from "node:path";
import { comments, issue, script } from "../../examples/feature/scenario.js";
import { EXAMPLES, setStage, summarise } from "../demo/stage.js";
import { actExecutor } from "../standins/github/index.js";
import { removeTempDirs, tempDir } from "../support/repos.js";

const repo = join(EXAMPLES, "feature/repo");
const stage = await setStage({ dir: tempDir(), built: process.argv[2], repo, issue, script, executor: actExecutor });
try {
  for (const comment of ["Thanks for the report!", ...comments]) await stage.say(comment);
  const failedLogs = stage.github.jobs.filter(({ conclusion }) => conclusion !== "success").map(({ log }) => log);
  console.log(JSON.stringify({ ...summarise(stage), unused: stage.model.unused(), failedLogs }));
} finally {
  await stage.close();
  removeTempDirs();
}
