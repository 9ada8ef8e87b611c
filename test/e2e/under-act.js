// Installs Dev-Genius with dg init and plays the feature example under act. Run inside a loopback-only namespace, with
// the built folder as argument.
import { join } from "node:path";
import { comments, issue, script } from "../../examples/feature/scenario.js";
import { EXAMPLES, setStage, summarise } from "../demo/stage.js";
import { adminClone, dgOf, USERS } from "../install/support.js";
import { actExecutor } from "../standins/github/index.js";
import { removeTempDirs, tempDir } from "../support/repos.js";

const [built] = process.argv.slice(2);
const repo = join(EXAMPLES, "feature/repo");
const stage = await setStage({
  dir: tempDir(),
  built,
  repo,
  from: repo,
  users: USERS,
  issue,
  script,
  executor: actExecutor,
});
try {
  const { github } = stage;
  const { dir, push, env } = adminClone(github);
  const init = () => dgOf(built, env)(dir, "init --yes");
  const inits = [await init()];
  await push();
  inits.push(await init());
  for (const comment of ["Thanks for the report!", ...comments]) await stage.say(comment);
  const failedLogs = [
    ...inits.filter(({ failed }) => failed).map(({ all }) => all),
    ...github.jobs.filter(({ conclusion }) => conclusion !== "success").map(({ log }) => log),
  ];
  const rulesets = github.rulesets.length;
  console.log(JSON.stringify({ ...summarise(stage), unused: stage.model.unused(), failedLogs, rulesets }));
} finally {
  await stage.close();
  removeTempDirs();
}
