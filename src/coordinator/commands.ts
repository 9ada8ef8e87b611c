import manifest from "../../package.json" with { type: "json" };
import { listRuns, loadBoard } from "../blackboard/board.ts";
import { Problem } from "../domain/errors/problem.ts";
import type { Event, EventOf, Request } from "../domain/events.ts";
import type { Attached, Duplicate } from "../domain/material.ts";
import { type Context, isStopped, type Refusal, writtenBefore } from "../pipeline/commands/definition.ts";
import { applyCommand, COMMANDS, type GivenCommand, optionsOf, replaceable } from "../pipeline/commands/index.ts";
import { changesCode, isAside } from "../pipeline/flows/flows.ts";
import { hashOf } from "../pipeline/hash.ts";
import { branchOf, type State } from "../pipeline/state.ts";
import { HAS_DUPLICATES } from "../report/sections/request.ts";
import type { Host } from "./host.ts";
import { type Filing, pullCustoms } from "./pull-customs.ts";
import { Run } from "./run/run.ts";
import { sweep } from "./run/sweep.ts";
import { watchSpec } from "./spec-watch.ts";

const MAX_REQUEST_CHARS = 200_000;

export interface Start {
  /** The run's id is this, a dash and a number. */
  prefix: string;
  /** In place of that, the id of a run that follows no other. */
  id?: string;
  request: Request;
  base: State["base"];
  baseWasChosen?: boolean;
  /** The commit to review or to revise. */
  head?: string;
  adopted?: State["adopted"];
  /** What the run begins with, after its command. */
  events?: Event[];
  filing?: Filing;
  duplicates?: Duplicate[];
}

export async function latestRun(host: Host, prefix: string): Promise<Run | null> {
  const id = (await listRuns(host.remote, prefix)).at(-1);
  return id ? Run.open(host, id) : null;
}

/** The latest run of `build`, whatever other runs have followed it. */
export async function latestBuild({ remote }: Pick<Host, "remote">, prefix: string): Promise<State | undefined> {
  for (const id of (await listRuns(remote, prefix)).reverse()) {
    const state = (await loadBoard(remote, id))?.state;
    if (state?.flow === "idea") return state;
  }
  return undefined;
}

/** Whether a run has dealt with the command, or began after it was written, so that it was meant for an earlier one. */
export function isPast({ commands }: State, { id, at }: Pick<GivenCommand, "id" | "at">): boolean {
  const [first = at] = commands.values();
  return commands.has(id) || writtenBefore(at, first);
}

/** Whether a command should begin a new run, given the latest one. One that arrives late does not undo a later `cancel`. */
export function startsAnew(latest: State | undefined, given: GivenCommand): boolean {
  if (!COMMANDS[given.command.name].flow) return false;
  if (!latest) return true;
  const overtaken =
    latest.commands.has(given.id) || [...latest.commands.values()].some((at) => writtenBefore(given.at, at));
  return !overtaken && (latest.end !== undefined || replaceable(latest));
}

/** Creates the run that follows `latest`. Null when another job created it first. */
export async function startRun(host: Host, given: GivenCommand, start: Start, latest: Run | null): Promise<Run | null> {
  const { prefix, id, filing, duplicates = [], events: brought = [], ...subject } = start;
  const { notes, title, body, asked = "" } = start.request;
  const size = notes.reduce((sum, note) => sum + note.text.length, title.length + body.length + asked.length);
  if (size > MAX_REQUEST_CHARS) {
    const message = `The request is ${size} characters long, and the limit is ${MAX_REQUEST_CHARS}.`;
    throw new Problem("usage", message, "Put a shorter description in a new request.");
  }
  // Most jobs start no run, and these bring the YAML parser and every prompt.
  const { checkServerExperts, shownServers } = await import("../settings/mcp/servers.ts");
  const { editedLayouts } = await import("../steps/templates.ts");
  const { chooseFlow } = await import("./choose-flow.ts");
  const settings = await host.settings();
  const teamFiles = await host.teamFiles();
  const layouts = editedLayouts(teamFiles);
  const servers = shownServers(settings, teamFiles);
  const { command, by } = given;
  const { flow: usual, waitsForApproval, opening } = COMMANDS[command.name];
  const { adopted } = start;
  const flow = adopted ? "revision" : usual;
  if (!flow) throw new Error(`${command.name} starts no run`);
  const options = optionsOf(command);
  const earlier = options.continueFrom ? await latestBuild(host, prefix) : undefined;
  const occasion = { name: flow, options, settings, teamFiles, base: start.base.sha, earlier };
  const { definition, events } = await chooseFlow(host.remote, occasion);
  checkServerExperts(servers, settings, teamFiles);
  const pull = changesCode(flow) && !adopted ? await pullCustoms(host, settings.conventions, filing) : undefined;
  const run = id ?? `${prefix}-${Number(latest?.state.run.slice(prefix.length + 1) ?? 0) + 1}`;
  if (latest && replaceable(latest.state)) {
    await latest.record((state) =>
      state.end ? [] : [{ type: "run.ended", outcome: "cancelled", note: `Replaced by run ${run}` }],
    );
    await latest.flush();
  }
  const work = changesCode(flow) && branchOf({ run, adopted });
  const signed =
    host.signer && work && (settings.signCommits || (await host.signer.isDemanded(work, start.base.branch)));
  const { budget } = settings;
  const dollars = isAside(flow) ? Math.min(budget.questionDollars, budget.dollars) : budget.dollars;
  return Run.create(
    host,
    {
      type: "run.started",
      run,
      flow,
      definition,
      ...subject,
      by,
      waitsForApproval: waitsForApproval ?? options.hitlLevel === "interactive",
      signed: signed || undefined,
      publisher: host.publisher,
      versions: { action: manifest.version, settings: hashOf(settings) },
      cap: { dollars, minutes: budget.runnerMinutes },
      batchSize: settings.batchSize,
      slice: budget.stepDollars,
      layouts,
      // Their use needs consent, for which an aside cannot wait.
      servers: isAside(flow) ? undefined : servers,
      pull,
      duplicates: duplicates.length > 0 ? duplicates : undefined,
    },
    [
      received(given),
      ...(duplicates.length > 0 ? [{ type: "run.stopped" as const, ...HAS_DUPLICATES }] : []),
      ...events,
      ...brought,
      ...(opening?.(command, by) ?? []),
    ],
  );
}

/** Carries out a command on a run, after restarting whatever has died. A command that was seen before does nothing. */
export async function giveCommand(
  host: Host,
  run: Run,
  given: GivenCommand,
  { attached, ...context }: Context & { attached?: Attached } = {},
): Promise<Refusal | "duplicate" | "done"> {
  await sweep(host, run);
  const { before = [] } = COMMANDS[given.command.name];
  if (before.includes("spec")) await watchSpec(host, run);
  const settings = before.includes("settings") ? await settingsBehindStop(host, run.state) : {};
  let answer: Refusal | "duplicate" | "done" = "done";
  await run.record((state) => {
    if (state.commands.has(given.id)) {
      answer = "duplicate";
      return [];
    }
    const response = applyCommand(state, given, { ...context, ...settings });
    answer = "refusal" in response ? response : "done";
    const events = "events" in response ? response.events : [];
    return [{ ...received(given), ...(events.length > 0 && { on: given.on, attached }) }, ...events];
  });
  return answer;
}

/** What the settings now say of whatever has stopped the run. */
async function settingsBehindStop(host: Host, state: State): Promise<Context> {
  if (isStopped(state, "budget")) return { minuteCap: (await host.settings()).budget.runnerMinutes };
  if (!isStopped(state, "mcp")) return {};
  const { shownServers } = await import("../settings/mcp/servers.ts");
  return { servers: shownServers(await host.settings(), await host.teamFiles()) };
}

function received({ id, by, at, command }: GivenCommand): EventOf<"command.received"> {
  return { type: "command.received", id, by, name: command.name, writtenAt: at };
}
