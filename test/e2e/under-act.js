// Installs Dev-Genius with dg init and plays the feature example under act, then failed CI, a command in a review and a suggestion.
// Run inside a loopback-only namespace, with the built folder as argument.
import { join } from "node:path";
import { comments, issue, SOURCE, script } from "../../examples/feature/scenario.js";
import { suggestion } from "../../examples/revise/scenario.js";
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
  const summary = summarise(stage);

  for (const ref of ["main", "dg/work/1-1"])
    github.ciRun(ref, { name: "audit", conclusion: "failure", log: "Error: old" });
  github.reviewComment(2, "maintainer", { path: SOURCE, line: 4, body: "/dg help" });
  const heard = (await stage.drain()).map(({ workflow }) => workflow).sort();
  const replies = [github.comments(2).at(-1), github.threads(2)[0].comments[1]].map((comment) => comment?.body);
  github.reviewComment(2, "maintainer", suggestion);
  const suggested = (await stage.say("/dg fix")).filter(({ event }) => /issue_comment|workflow_dispatch/.test(event));
  const applied = { jobs: suggested.length, reply: github.threads(2)[1].comments[1]?.body };
  const failedLogs = [
    ...inits.filter(({ failed }) => failed).map(({ all }) => all),
    ...github.jobs.filter(({ conclusion }) => conclusion !== "success").map(({ log }) => log),
  ];

  // The stand-in skips the relay's job by itself, so act is given it here, and must skip it too.
  const relays = [];
  for (const name of ["pull_request_review", "pull_request_review_comment"]) {
    github.duplicate(github.runs.find(({ event }) => event === name)).jobIds = ["relay"];
    relays.push(await github.runNext(stage.executor).catch(({ message }) => message));
    while (github.queue.length > 0) github.drop();
  }
  const rulesets = github.rulesets.length;
  console.log(
    JSON.stringify({ ...summary, heard, replies, applied, relays, unused: stage.model.unused(), failedLogs, rulesets }),
  );
} finally {
  await stage.close();
  removeTempDirs();
}
