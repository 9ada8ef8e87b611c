import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { connectTiers } from "../../agent/models.ts";
import { chosenBase } from "../../coordinator/choose-base.ts";
import { latestBuild, latestRun, type Start, startRun } from "../../coordinator/commands.ts";
import { Run } from "../../coordinator/run/run.ts";
import { sweep } from "../../coordinator/run/sweep.ts";
import { Problem } from "../../domain/errors/problem.ts";
import {
  askedIn,
  COMMANDS,
  type Command,
  optionsOf,
  startsAside,
  startsReview,
} from "../../pipeline/commands/index.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { workBranch } from "../../pipeline/state.ts";
import { steeringOf } from "../../pipeline/steering.ts";
import { headline } from "../../report/sections/summary.ts";
import { coverageLines, statusLines, waitLines } from "../../report/terminal/lines.ts";
import { findSettingsFile } from "../../settings/file.ts";
import { cut } from "../../text/escape.ts";
import { firstLine } from "../../text/wording.ts";
import { EXIT } from "../exit.ts";
import { answer } from "./ask.ts";
import { withFiles } from "./attach.ts";
import { drive, finish, give, nextLine } from "./drive.ts";
import type { Ending } from "./endings.ts";
import { showLessons } from "./lessons.ts";
import { givenNow, LOCAL_PREFIX, type Local } from "./local.ts";

const MAX_TITLE = 100;

export interface Options {
  sandbox?: boolean;
  run?: string;
  finish?: Ending;
  base?: string;
  attach?: string[];
}

/** Starts a run with the command, or gives it to one, as its definition says. Returns the exit code. */
export async function perform(local: Local, command: Command, options: Options): Promise<number> {
  const { flow, forgets, showsStatus, cli = {} } = COMMANDS[command.name];
  if (forgets) return showLessons(local, forgets(command));
  if (startsAside(command)) return ask(local, command, options.attach);
  if (startsReview(command)) return review(local, command, options.base);
  if (flow && !options.run) {
    const latest = cli.joinsLiveRun && (await latestRun(local.host, LOCAL_PREFIX));
    if (!latest || latest.state.end) return drive(local, await start(local, command, options.attach), options.finish);
  }
  const run = await findRun(local, options.run);
  if (options.attach) {
    const message = `Files are attached only when a run starts, and this command is for run ${run.state.run}.`;
    throw new Problem("usage", message, "Leave out --attach, or start a new run.");
  }
  if (showsStatus) return status(local, run, options.run !== undefined);
  if (cli.ending) return finish(local, run, cli.ending);
  const steered = steeringOf(run.state).length;
  await give(local, run, command);
  // The dg that is running the steps hears it.
  if (steeringOf(run.state).length > steered && run.state.claims.size > 0) {
    local.terminal.print(...statusLines(run.state));
    return EXIT.done;
  }
  return cli.runsNoStep ? halted(local, run) : drive(local, run, options.finish);
}

async function start(local: Local, command: Command, files?: string[]): Promise<Run> {
  const { user, host } = local;
  const { name } = command;
  const { flow, opening } = COMMANDS[name];
  const typed = "text" in command ? command.text : "";
  // A build that continues another needs no new words for the same idea.
  const earlier = optionsOf(command).continueFrom && !typed && (await latestBuild(host, LOCAL_PREFIX))?.request;
  const body = (earlier ? `${earlier.title}\n${earlier.body}` : typed).trim().replaceAll("\r\n", "\n");
  if (!body) throw new Problem("usage", "The request is empty.", `Say what you want: dg ${name} "add a --json flag"`);
  const [first = "", ...rest] = body.split("\n");
  const long = first.length > MAX_TITLE;
  const title = long ? `${first.slice(0, MAX_TITLE).replace(/\s+\S*$/, "")}…` : first.replace(/^#+ /, "");
  const words = { title, body: opening ? "" : long ? body : rest.join("\n").trim(), notes: [], issue: null };
  const request = await withFiles(host.remote.repository, words, files);
  const chosen = await chosenBase(host, command, LOCAL_PREFIX);
  connectTiers(local.worker.model, await local.host.settings());
  if (!chosen && flow === "idea" && (await user.makeFirstCommit()))
    local.terminal.print("The repository had no commit, so an empty one was made to build on.");
  const base = chosen ?? { branch: await user.branch(), sha: await user.head() };
  await mentionUncommitted(local, base.branch);

  return create(local, "text" in command ? { ...command, text: body } : command, {
    request,
    base,
    baseWasChosen: chosen && true,
  });
}

/** Reviews what the checked-out branch adds to `against`, or to the default branch. */
async function review(local: Local, command: Command, against: string | undefined): Promise<number> {
  const { user } = local;
  const head = await user.head();
  const branch = against ?? (await user.defaultBranch());
  const common = await user.git("merge-base", "--end-of-options", branch, head);
  if (!common.ok) {
    const message = `${branch} has no commit in common with this branch.`;
    throw new Problem("usage", message, "Name the base with --base.", common.error);
  }
  if (common.out === head) {
    const message = `This branch has no commit that ${branch} lacks.`;
    throw new Problem("usage", message, "Commit the change, or name the base with --base.");
  }
  connectTiers(local.worker.model, await local.host.settings());
  const body = (await user.git("log", "--max-count=50", "--format=%B", `${common.out}..${head}`)).out;
  const request = {
    title: `The changes on ${await user.branch()}`,
    body,
    notes: [],
    issue: null,
    asked: askedIn(command),
  };
  return drive(local, await create(local, command, { request, base: { branch, sha: common.out }, head }), undefined);
}

/** Asks about the checked-out commit. */
async function ask(local: Local, command: Command, files?: string[]): Promise<number> {
  const asked = askedIn(command)?.trim();
  if (!asked) throw new Problem("usage", "The question is empty.", 'Ask one: dg ask "Where are dates parsed?"');
  connectTiers(local.worker.model, await local.host.settings());
  const words = { title: cut(firstLine(asked), MAX_TITLE), body: "", notes: [], issue: null, asked };
  const request = await withFiles(local.host.remote.repository, words, files);
  const base = { branch: await local.user.branch(), sha: await local.user.head() };
  await mentionUncommitted(local, base.branch);
  return answer(local, await create(local, command, { request, base }));
}

async function create({ host, terminal }: Local, command: Command, subject: Omit<Start, "prefix">): Promise<Run> {
  const { flow = "" } = COMMANDS[command.name];
  const prefix = changesCode(flow) ? LOCAL_PREFIX : flow;
  let run: Run | null = null;
  while (!run) run = await startRun(host, givenNow(command), { prefix, ...subject }, await latestRun(host, prefix));
  terminal.print(`Run ${run.state.run}, from ${subject.base.branch} at ${subject.base.sha.slice(0, 10)}.`);
  return run;
}

function halted(local: Local, { state }: Run): number {
  const kept = state.end && changesCode(state.flow) && state.head !== state.base.sha;
  local.terminal.print(
    `${state.end?.note ?? headline(state)}.${kept ? ` The work is on ${workBranch(state.run)}.` : ""}`,
  );
  return EXIT.done;
}

async function status({ host, terminal }: Local, run: Run, named: boolean): Promise<number> {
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
  if (run) return run;
  throw new Problem("usage", `This repository has no run${id ? ` ${id}` : ""}.`, 'Start one with dg run "<request>".');
}

async function mentionUncommitted({ user, terminal }: Local, base: string): Promise<void> {
  if (base === (await user.branch()) && (await user.hasUncommittedWork()))
    terminal.print("You have uncommitted work. The run starts from your last commit, and neither sees nor touches it.");
  const { branch, path, text } = await user.settingsFile();
  const onDisk = await findSettingsFile((name) => readFile(join(user.root, name), "utf8").catch(() => null));
  const same = (a: string | null, b: string | null): boolean =>
    a?.replaceAll("\r", "").trim() === b?.replaceAll("\r", "").trim();
  if (!same(onDisk.text, text))
    terminal.print(`Settings are read from ${path} as committed on ${branch}, which differs from your copy.`);
}
