import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "../../agent/client.ts";
import { latestBuild, latestRun, type Start, startRun } from "../../coordinator/commands.ts";
import { Run } from "../../coordinator/run/run.ts";
import { sweep } from "../../coordinator/run/sweep.ts";
import { Problem } from "../../domain/errors/problem.ts";
import type { BuildOptions } from "../../domain/flow.ts";
import type { Command } from "../../pipeline/commands/index.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { workBranch } from "../../pipeline/state.ts";
import { headline } from "../../report/sections/summary.ts";
import { coverageLines, statusLines, waitLines } from "../../report/terminal/lines.ts";
import { findSettingsFile } from "../../settings/file.ts";
import { EXIT } from "../exit.ts";
import { drive, give, nextLine } from "./drive.ts";
import type { Ending } from "./endings.ts";
import { givenNow, LOCAL_PREFIX, type Local } from "./local.ts";

const MAX_TITLE = 100;

export async function start(
  local: Local,
  command: Extract<Command, { text: string }>,
  ending?: Ending,
): Promise<number> {
  const { user } = local;
  const { name } = command;
  const body = command.text.trim().replaceAll("\r\n", "\n");
  if (!body) throw new Problem("usage", "The request is empty.", `Say what you want: dg ${name} "add a --json flag"`);
  connect(local.worker.model);
  if (name === "build" && (await user.makeFirstCommit()))
    local.terminal.print("The repository had no commit, so an empty one was made to build on.");
  const base = { branch: await user.branch(), sha: await user.head() };
  await mentionUncommitted(local);

  const [first = "", ...rest] = body.split("\n");
  const long = first.length > MAX_TITLE;
  const title = long ? `${first.slice(0, MAX_TITLE).replace(/\s+\S*$/, "")}…` : first.replace(/^#+ /, "");
  const request = { title, body: name === "goal" ? "" : long ? body : rest.join("\n").trim(), notes: [], issue: null };
  return drive(
    local,
    await create(local, { ...command, text: name === "goal" ? body : "" }, { request, base }),
    ending,
  );
}

/** A build that continues another needs no new words for the same idea. */
export async function build(local: Local, text: string, options: BuildOptions, ending?: Ending): Promise<number> {
  const earlier = options.continueFrom && !text ? (await latestBuild(local.host, LOCAL_PREFIX))?.request : undefined;
  return start(local, { name: "build", options, text: earlier ? `${earlier.title}\n${earlier.body}` : text }, ending);
}

/** Reviews what the checked-out branch adds to `against`, or to the default branch. */
export async function review(local: Local, against: string | undefined): Promise<number> {
  const { user } = local;
  const head = await user.head();
  const branch = against ?? (await user.defaultBranch());
  const common = await user.git("merge-base", "--end-of-options", branch, head);
  if (!common.ok)
    throw new Problem(
      "usage",
      `${branch} has no commit in common with this branch.`,
      "Name the base with --base.",
      common.error,
    );
  if (common.out === head)
    throw new Problem(
      "usage",
      `This branch has no commit that ${branch} lacks.`,
      "Commit the change, or name the base with --base.",
    );
  connect(local.worker.model);
  const body = (await user.git("log", "--max-count=50", "--format=%B", `${common.out}..${head}`)).out;
  const request = { title: `The changes on ${await user.branch()}`, body, notes: [], issue: null };
  return drive(
    local,
    await create(local, { name: "review" }, { request, base: { branch, sha: common.out }, head }),
    undefined,
  );
}

async function create({ host, terminal }: Local, command: Command, subject: Omit<Start, "prefix">): Promise<Run> {
  const prefix = command.name === "review" ? "review" : LOCAL_PREFIX;
  let run: Run | null = null;
  while (!run) run = await startRun(host, givenNow(command), { prefix, ...subject }, await latestRun(host, prefix));
  terminal.print(`Run ${run.state.run}, from ${subject.base.branch} at ${subject.base.sha.slice(0, 10)}.`);
  return run;
}

export async function steer(local: Local, run: Run, command: Command, ending?: Ending): Promise<number> {
  await give(local, run, command);
  return drive(local, run, ending);
}

/** For a command that starts no step. */
export async function halt(local: Local, run: Run, command: Command): Promise<number> {
  await give(local, run, command);
  const { state } = run;
  const kept = state.end && changesCode(state.flow) && state.head !== state.base.sha;
  local.terminal.print(
    `${state.end?.note ?? headline(state)}.${kept ? ` The work is on ${workBranch(state.run)}.` : ""}`,
  );
  return EXIT.done;
}

/** A goal goes to the latest run while that is live, and otherwise starts one. */
export async function goal(local: Local, id: string | undefined, text: string, ending?: Ending): Promise<number> {
  const run = id ? await findRun(local, id) : await latestRun(local.host, LOCAL_PREFIX);
  return run && (id || !run.state.end)
    ? steer(local, run, { name: "goal", text }, ending)
    : start(local, { name: "goal", text }, ending);
}

export async function status({ host, terminal }: Local, run: Run, named: boolean): Promise<number> {
  const ended = await Promise.all([...run.state.claims.values()].map(({ job }) => host.jobEnded(job.id)));
  if (ended.includes(true)) {
    await sweep(host, run);
    terminal.print("The dg that was working on this run ended without a result.");
  }
  const { state } = run;
  terminal.print(...statusLines(state));
  if (state.wait) terminal.print("", ...waitLines(state, state.wait));
  if (state.ready) terminal.print("", ...coverageLines(state));
  terminal.print("", nextLine(state, named));
  return EXIT.done;
}

export async function findRun({ host }: Local, id: string | undefined): Promise<Run> {
  const run = id ? await Run.open(host, id) : await latestRun(host, LOCAL_PREFIX);
  if (!run)
    throw new Problem(
      "usage",
      `This repository has no run${id ? ` ${id}` : ""}.`,
      'Start one with dg run "<request>".',
    );
  return run;
}

async function mentionUncommitted({ user, terminal }: Local): Promise<void> {
  if (await user.hasUncommittedWork())
    terminal.print("You have uncommitted work. The run starts from your last commit, and neither sees nor touches it.");
  const { branch, path, text } = await user.settingsFile();
  const onDisk = await findSettingsFile((name) => readFile(join(user.root, name), "utf8").catch(() => null));
  const same = (a: string | null, b: string | null): boolean =>
    a?.replaceAll("\r", "").trim() === b?.replaceAll("\r", "").trim();
  if (!same(onDisk.text, text))
    terminal.print(`Settings are read from ${path} as committed on ${branch}, which differs from your copy.`);
}
