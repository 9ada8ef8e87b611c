import { existsSync, mkdirSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { Argument, program } from "commander";
import { buildAndInstall } from "../support/install.js";
import { has } from "../support/needs.js";
import { removeTempDirs, tempDir } from "../support/repos.js";
import { repoOf } from "./repo.js";
import { EXAMPLES, setStage, summarise } from "./stage.js";

program
  .name("npm run demo --")
  .addArgument(new Argument("[scenario]").choices(readdirSync(EXAMPLES)).default("feature"))
  .option("--out <dir>", "leave the repository at <dir>/repo.git")
  .option("--json", "print only a summary")
  .parse();
const [name] = program.processedArgs;
const { out, json } = program.opts();

// npm starts scripts in the project's root, and says where it was called.
const dir = out ? resolve(process.env.INIT_CWD ?? ".", out) : tempDir();
if (existsSync(join(dir, "repo.git")))
  program.error(`${join(dir, "repo.git")} already exists. Give --out another folder.`);
mkdirSync(dir, { recursive: true });

const show = (text) => json || console.log(text);
const showPost = (heading, body) =>
  show(`\n── ${heading} ${"─".repeat(Math.max(3, 90 - heading.length))}\n${body.replace(/^<!--.*\n/, "")}\n`);

const scenario = await import(pathToFileURL(join(EXAMPLES, name, "scenario.js")));
const sandbox = has("bubblewrap");
show("GitHub and the model are stand-ins on loopback, and the model's replies are scripted.");
show("The workflows, the bundled action, git, the test runs and the gates are real.");
show(
  sandbox
    ? "Commands run in bubblewrap."
    : "bubblewrap is not available here, so the scenario's own commands run without the sandbox.",
);

if (scenario.page && !has("chromium")) show("This scenario needs Chromium. Without it, no page is taken.");

const built = tempDir();
await buildAndInstall(built);
const stage = await setStage({
  dir,
  built,
  repo: repoOf(scenario),
  files: scenario.files,
  issue: scenario.issue,
  attachments: scenario.attachments,
  script: scenario.script,
  sandbox,
});
try {
  await play(stage);
  const summary = summarise(stage);
  if (json) console.log(JSON.stringify(summary));
  else showEnd(stage, summary);
} finally {
  await stage.close();
  removeTempDirs();
}

async function play(stage) {
  const { github } = stage;
  showPost(`Issue #1: ${scenario.issue.title}`, scenario.issue.body);
  for (const name of Object.keys(scenario.attachments ?? {})) show(`Attached: ${name}`);
  let shown = 0;
  const showComments = () => {
    const comments = github.comments(1);
    for (const { user, body } of comments.slice(shown)) if (!isStatus(body)) showPost(user.login, body);
    shown = comments.length;
  };
  const runJobs = async () => {
    while (github.queue.length > 0) {
      showComments();
      // What is queued together runs together, as it does on GitHub.
      const jobs = await Promise.all([...github.queue].map(() => github.runNext(stage.executor)));
      if (jobs.length > 1) show(`${jobs.length} jobs, side by side:`);
      jobs.forEach(showJob);
    }
    showComments();
  };
  if (scenario.label) {
    show(`maintainer adds the label ${scenario.label}`);
    github.label(1, "maintainer", scenario.label);
    await runJobs();
  }
  for (const comment of scenario.comments ?? []) {
    github.comment(1, "maintainer", comment);
    await runJobs();
  }
  if (!scenario.review) return;
  const [{ number }] = github.pulls;
  scenario.review(github, number);
  show(`maintainer reviews #${number}, a check fails, and maintainer comments /dg fix`);
  await runJobs();
  for (const { user, body } of github.reviews(number)) if (body) showPost(`${user.login}'s review`, body);
  for (const { path, line, comments } of github.threads(number))
    for (const { user, body } of comments) showPost(`${user.login}, in the thread at ${path}:${line}`, body);
  for (const { user, body } of github.comments(number)) showPost(`${user.login}, on #${number}`, body);
}

/** A job's verdicts, each rejection with its reasons. */
function showJob({ name, conclusion, log }) {
  if (conclusion === "failure") throw new Error(`The job "${name}" failed:\n${log}`);
  const lines = log.match(/^✓.*|^✗.*(\n {4}.*)*/gm) ?? [];
  show([`job: ${name}`, ...lines].join("\n").replaceAll("\n", "\n     "));
}

function showEnd({ github }, { outcome, statuses, jobs, githubRequests }) {
  showPost("The status comment, as last edited", github.comments(1).find(({ body }) => isStatus(body)).body);
  for (const path of scenario.boardPages ?? [])
    showPost(`On the board: ${path}`, github.git("show", `dg/board/1-1:.dev-genius/${path}`));
  for (const pull of github.pulls) showPost(`Pull request #${pull.number}: ${pull.title}`, pull.body);
  if (scenario.history && github.pulls.length > 0)
    showPost("Its commits", github.git("log", "--stat", "--format=%B", "main..dg/work/1-1"));
  for (const { context, state } of statuses) show(`${state === "success" ? "✓" : "✗"} ${context}: ${state}`);
  show(`\nOutcome: ${outcome}, in ${jobs.length} jobs and ${githubRequests} REST requests.`);
  if (out) show(`The repository is at ${join(dir, "repo.git")}.`);
}

function isStatus(body) {
  return /^<!-- dev-genius:\S+:status -->/.test(body);
}
