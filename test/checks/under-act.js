// Takes a fork's pull request through the merge queue under act. Run inside a loopback-only namespace, with the built folder.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { addTests, issue, SOURCE, source, TESTS } from "../../examples/feature/scenario.js";
import { EXAMPLES, setStage } from "../demo/stage.js";
import { actExecutor } from "../standins/github/index.js";
import { removeTempDirs, tempDir } from "../support/repos.js";
import { gatesOn, REQUIRE_GATES, VERIFYING } from "./support.js";

const repo = join(EXAMPLES, "feature/repo");
const options = { dir: tempDir(), built: process.argv[2], repo, issue, script: [], files: VERIFYING };
const { github, drain, executor, close } = await setStage({ ...options, executor: actExecutor });
try {
  github.addRuleset("~DEFAULT_BRANCH", REQUIRE_GATES);
  const tests = readFileSync(join(repo, TESTS), "utf8").replace(addTests.input.old_text, addTests.input.new_text);
  const pull = github.openPull({
    by: "outsider",
    fork: true,
    title: "Add up",
    files: { [SOURCE]: source, [TESTS]: tests },
  });
  await drain();
  const group = github.enqueue(pull.number);
  await drain();
  github.mergePull(pull.number);
  github.tick();
  await drain();
  const ran = github.runs.filter(({ jobs }) => jobs.length > 0).map(({ path }) => /(\w+)\.yml/.exec(path)[1]);
  const failedLogs = github.jobs.filter(({ conclusion }) => conclusion !== "success").map(({ log }) => log);

  // The stand-in skips the relay's job by itself, so act is given it here, and must skip it too.
  github.duplicate(github.runs.find(({ path }) => path.endsWith("relay.yml"))).jobIds = ["relay"];
  const relay = await github.runNext(executor).catch(({ message }) => message);
  const gates = { pull: gatesOn(github, pull), group: gatesOn(github, group) };
  console.log(
    JSON.stringify({ ran: ran.sort(), failedLogs, ...gates, relay, scheduleEnabled: github.scheduleEnabled() }),
  );
} finally {
  await close();
  removeTempDirs();
}
