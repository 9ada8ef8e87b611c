import manifest from "../../package.json" with { type: "json" };
import { listRuns, loadBoard } from "../blackboard/board.ts";
import { Problem } from "../domain/errors/problem.ts";
import type { Event, Request } from "../domain/events.ts";
import { applyCommand, type Context, replaceable } from "../pipeline/commands/apply.ts";
import type { CommandName, GivenCommand } from "../pipeline/commands/index.ts";
import { type Refusal, writtenBefore } from "../pipeline/commands/response.ts";
import type { FlowName } from "../pipeline/flows/built-in.ts";
import { hashOf } from "../pipeline/hash.ts";
import { stoppedByServer } from "../pipeline/mcp.ts";
import type { State } from "../pipeline/state.ts";
import type { Host } from "./host.ts";
import { Run } from "./run/run.ts";
import { sweep } from "./run/sweep.ts";
import { watchSpec } from "./spec-watch.ts";

const MAX_REQUEST_CHARS = 200_000;
const FLOW_OF: Partial<Record<CommandName, FlowName>> = {
  build: "idea",
  plan: "feature",
  run: "feature",
  goal: "feature",
  fix: "bug",
  review: "review",
};

export interface Start {
  /** The run's id is this, a dash and a number. */
  prefix: string;
  request: Request;
  base: State["base"];
  /** The commit to review. */
  head?: string;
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

/** Whether a run has dealt with the order, or began after it was written, so that it was meant for an earlier one. */
export function isPast({ commands }: State, { id, at }: Pick<GivenCommand, "id" | "at">): boolean {
  const [first = at] = commands.values();
  return commands.has(id) || writtenBefore(at, first);
}

/** Whether an order should begin a new run, given the latest one. One that arrives late does not undo a later `cancel`. */
export function startsAnew(latest: State | undefined, order: GivenCommand): boolean {
  if (!FLOW_OF[order.command.name]) return false;
  if (!latest) return true;
  const overtaken =
    latest.commands.has(order.id) || [...latest.commands.values()].some((at) => writtenBefore(order.at, at));
  return !overtaken && (latest.end !== undefined || replaceable(latest));
}

/** Creates the run that follows `previous`. Null when another job created it first. */
export async function startRun(
  host: Host,
  order: GivenCommand,
  start: Start,
  previous: Run | null,
): Promise<Run | null> {
  const { prefix, ...subject } = start;
  const { notes, title, body } = start.request;
  const size = notes.reduce((sum, note) => sum + note.text.length, title.length + body.length);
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
  const { command, by } = order;
  const flow = FLOW_OF[command.name] as FlowName;
  const continues = command.name === "build" && command.options.continueFrom;
  const earlier = continues ? await latestBuild(host, prefix) : undefined;
  const occasion = { name: flow, command, settings, teamFiles, base: start.base.sha, earlier };
  const { definition, events } = await chooseFlow(host.remote, occasion);
  checkServerExperts(servers, settings, teamFiles);
  const run = `${prefix}-${Number(previous?.state.run.slice(prefix.length + 1) ?? 0) + 1}`;
  if (previous && replaceable(previous.state)) {
    await previous.record((state) =>
      state.end ? [] : [{ type: "run.ended", outcome: "cancelled", note: `Replaced by run ${run}` }],
    );
    await previous.flush();
  }
  const signed =
    host.signer && !start.head && (settings.signCommits || (await host.signer.isDemanded(run, start.base.branch)));
  return Run.create(
    host,
    {
      type: "run.started",
      run,
      flow,
      definition,
      ...subject,
      by,
      waitsForApproval:
        command.name === "build" ? command.options.hitlLevel === "interactive" : command.name === "plan",
      signed: signed || undefined,
      publisher: host.publisher,
      versions: { action: manifest.version, settings: hashOf(settings) },
      cap: { dollars: settings.budget.dollars, minutes: settings.budget.runnerMinutes },
      batchSize: settings.batchSize,
      slice: settings.budget.stepDollars,
      layouts,
      servers,
    },
    [
      received(order),
      ...events,
      ...(command.name === "goal" ? [{ type: "goal.set" as const, by, text: command.text }] : []),
    ],
  );
}

/** Carries out a command on a run, after restarting whatever has died. A command that was seen before does nothing. */
export async function giveCommand(
  host: Host,
  run: Run,
  order: GivenCommand,
  context: Context = {},
): Promise<Refusal | "duplicate" | "done"> {
  await sweep(host, run);
  // An approval must not land on a plan that the spec has left behind. Looking or leaving should start nothing.
  if (["approve", "retry", "resume", "sync", "fix", "defer"].includes(order.command.name)) await watchSpec(host, run);
  const retrying =
    order.command.name === "retry" && run.state.wait?.kind === "stop" && run.state.wait.cause === "budget";
  const minuteCap = retrying ? (await host.settings()).budget.runnerMinutes : undefined;
  const mending = order.command.name === "retry" && stoppedByServer(run.state);
  const servers = mending
    ? (await import("../settings/mcp/servers.ts")).shownServers(await host.settings(), await host.teamFiles())
    : undefined;
  let answer: Refusal | "duplicate" | "done" = "done";
  await run.record((state) => {
    if (state.commands.has(order.id)) {
      answer = "duplicate";
      return [];
    }
    const response = applyCommand(state, order, { ...context, minuteCap, servers });
    answer = "refusal" in response ? response.refusal : "done";
    return [received(order), ...("events" in response ? response.events : [])];
  });
  return answer;
}

function received({ id, by, at, command }: GivenCommand): Event {
  return { type: "command.received", id, by, name: command.name, writtenAt: at };
}
