// The same commands through each door, each timed until all that it starts has ended: in the feature example, with a
// large tree beside it, and with ten times the log. BENCH_TREE names a folder to use as that tree.
import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import * as feature from "../../examples/feature/scenario.js";
import { MANIFEST, quiet, serve, variablesFor } from "../../test/app/serve.js";
import { DUMMY_KEY, EXAMPLES, setStage, startScriptedModel } from "../../test/demo/stage.js";
import { GitHubApp } from "../../test/standins/github/app.js";
import { startSite } from "../../test/standins/github/site.js";
import { cleanEnv, commitFiles, git, tempDir, writeFiles } from "../../test/support/repos.js";
import { fillerPath } from "../support/play.js";

const { call, plan, SOURCE, submit, turn, usual } = feature;
const FILES = 30_000;
/** A one-task feature logs about a tenth of this. */
const EVENTS = 600;
const LOG = ".dev-genius/events.jsonl";

const citations = [{ file: SOURCE, line: 1, quote: "const UNITS" }];
const renaming = [
  turn(call("run", { command: `sed -i.old s/UNITS/MILLISECONDS/ ${SOURCE} && rm ${SOURCE}.old` })),
  submit({ title: "Rename UNITS", summary: "Renamed.", answers: [{ item: "FB-1", outcome: "done", reply: "Done." }] }),
];
const script = [
  ...feature.planning,
  ["ask", [submit({ statements: [{ text: "In a table.", citations }] })]],
  ["plan", [submit({ summary: `${plan.summary} Say so.`, tasks: [], keep: ["T-001"] })]],
  ...usual("docs", "develop", "qa", "review", "rescan"),
  ["develop", renaming],
  ...usual("review"),
];
const COMMANDS = [
  ...["plan", "help", "status", "lessons", "budget 20", "loop off", "pause", "resume", "ask Where are the units?"],
  ...["revise Say so.", "approve 2", "fix Rename UNITS.", "sync", "merge"],
];

function repositoryOf(isLarge) {
  const dir = tempDir();
  cpSync(join(EXAMPLES, "feature/repo"), dir, { recursive: true });
  if (isLarge && process.env.BENCH_TREE) cpSync(process.env.BENCH_TREE, join(dir, "tree"), { recursive: true });
  else if (isLarge)
    writeFiles(dir, Object.fromEntries(Array.from({ length: FILES }, (_, at) => [fillerPath(at), `// ${at}\n`])));
  git(dir, "init", "--quiet", "--initial-branch=main");
  commitFiles(dir, { ".github/dev-genius.yml": "commands:\n  test: node --test test/*.js\n" });
  git(dir, "gc", "--quiet");
  return dir;
}

function lengthen(gitDir, board) {
  const dir = tempDir();
  git(dir, "clone", "--quiet", "--single-branch", "--branch", board, gitDir, ".");
  const { v, at } = JSON.parse(git(dir, "show", `HEAD:${LOG}`).trim().split("\n").at(-1));
  const event = { v, at, writer: "1", type: "budget.changed", by: "maintainer", cap: { dollars: 10, minutes: 300 } };
  appendFileSync(join(dir, LOG), `${JSON.stringify(event)}\n`.repeat(EVENTS));
  commitFiles(dir, {});
  git(gitDir, "fetch", "--quiet", dir, `${board}:${board}`);
}

async function onGitHub(built, repo, withApp) {
  const site = await startSite();
  const replaced = withApp ? ["", "-schedule", "-ci"] : [];
  const files = Object.fromEntries(replaced.map((name) => [`.github/workflows/dev-genius${name}.yml`, null]));
  const stage = await setStage({
    dir: tempDir(),
    built,
    repo,
    issue: feature.issue,
    script,
    sandbox: true,
    site,
    files,
  });
  const { github, model } = stage;
  const app = withApp ? new GitHubApp(site, MANIFEST) : undefined;
  const server = app && (await serve(built, variablesFor(app)));
  if (app) Object.assign(app, { url: `${server.url}/api/github/webhooks` }).install([github]);
  return {
    model,
    lengthen: () => lengthen(github.gitDir, "dg/board/1-1"),
    moveBase: () => github.commit({ LICENSE: "MIT\n" }),
    source: () => github.git("show", `main:${SOURCE}`),
    async give(command) {
      github.comment(github.pulls[0]?.number ?? 1, "maintainer", `/dg ${command}`);
      do if (app) await quiet(app, server);
      while (await github.runNext(stage.executor));
    },
    close: () => Promise.all([server?.stop(), stage.close()]),
  };
}

async function inATerminal(built, repo) {
  const model = await startScriptedModel(script);
  const [cwd, HOME] = [tempDir(), tempDir()];
  git(cwd, "clone", "--quiet", repo, ".");
  writeFiles(HOME, { ".gitconfig": "[user]\nname = maintainer\nemail = maintainer@example.test\n" });
  const env = { ...cleanEnv, HOME, ANTHROPIC_API_KEY: DUMMY_KEY, ANTHROPIC_BASE_URL: model.url };
  const more = { plan: [`${feature.issue.title}\n${feature.issue.body}`], fix: ["--run", "local-1"] };
  return {
    model,
    lengthen: () => lengthen(cwd, "dg/board/local-1"),
    moveBase: () => commitFiles(cwd, { LICENSE: "MIT\n" }),
    source: () => git(cwd, "show", `main:${SOURCE}`),
    async give(command) {
      const [name, ...words] = command.split(" ");
      const args = [join(built, "dg.mjs"), name, ...words, ...(more[name] ?? [])];
      await execa(process.execPath, args, { cwd, env, extendEnv: false, reject: false, stdin: "ignore" });
    },
    close: model.close,
  };
}

const DOORS = {
  Action: (built, repo) => onGitHub(built, repo, false),
  App: (built, repo) => onGitHub(built, repo, true),
  CLI: inATerminal,
};

async function secondsIn(door, isLong) {
  const seconds = [];
  try {
    for (const command of COMMANDS) {
      if (command === "sync") door.moveBase();
      const began = performance.now();
      await door.give(command);
      seconds.push((performance.now() - began) / 1000);
      if (command === "plan" && isLong) door.lengthen();
    }
    if (door.model.unused().length > 0 || !door.source().includes("MILLISECONDS"))
      throw new Error(`The commands did not go as scripted. Left over: ${door.model.unused()}`);
    return seconds;
  } finally {
    await door.close();
  }
}

export async function* measure(built) {
  const [small, large] = [repositoryOf(false), repositoryOf(true)];
  const sizes = { small: [small], large: [large], "long log": [small, true] };
  for (const [name, open] of Object.entries(DOORS))
    for (const [size, [repo, isLong]] of Object.entries(sizes)) {
      const seconds = await secondsIn(await open(built, repo), isLong);
      yield* COMMANDS.map((command, at) => ({
        what: `${name}, ${command.split(" ")[0]}, ${size}, s`,
        value: seconds[at],
      }));
    }
}
