import type { ModelAccess } from "../agent/client.ts";
import type { Progress } from "../agent/loop.ts";
import type { NewRuns } from "../blackboard/runs.ts";
import { Problem, type ProblemKind } from "../domain/errors/problem.ts";
import type { CommandRef, Outcome, Remarks, Stop } from "../domain/events.ts";
import type { Rejection, Signal, SPECIALISTS } from "../domain/gate.ts";
import type { Draft } from "../domain/outputs/draft.ts";
import type { Heard } from "../domain/outputs/heard.ts";
import type { Output } from "../domain/outputs/outputs.ts";
import type { PluginResult } from "../domain/plugins.ts";
import type { Command } from "../pipeline/commands/index.ts";
import type { State, Unit } from "../pipeline/state.ts";
import type { Settings } from "../settings/schema.ts";
import type { InstallStore } from "../testing/install/stores.ts";
import type { Remote } from "../workspace/git/remote.ts";
import type { Repository } from "../workspace/git/repository.ts";
import type { TeamFiles } from "../workspace/git/team-files.ts";
import type { HostEnv } from "../workspace/sandbox/environment.ts";
import type { ShellConfig } from "../workspace/sandbox/sandbox.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import type { Secrets } from "../workspace/secrets.ts";
import type { Bench } from "./bench.ts";
import { type Reason, stated } from "./judging/reasons.ts";

export type Activity = Progress | { kind: "note"; text: string };

/** Checks a logged command against where it was given. Returns what is wrong with it, if anything. */
export type ConfirmCommand = (state: State, claimed: CommandRef, says: Says) => Promise<string | null>;
export type Says = (command: Command, at: string) => boolean;

/** The prompts that are added to a step's own. */
export type AddedPrompt = "ground-rules" | "scrum-master" | "qa-tester-product" | (typeof SPECIALISTS)[number];

export interface StepContext {
  state: State;
  unit: Unit;
  /** Absent where the flow has the step run as code alone, or the job has no model. */
  expert?: string;
  /** The job has no model. */
  codeAlone?: boolean;
  settings: Settings;
  teamFiles: TeamFiles;
  promptOf(...names: AddedPrompt[]): string;
  remote: Remote;
  /** Holds the run's base, its head and the commits between, and the board. */
  repository: Repository;
  boardCommit: string;
  scratch: string;
  /** Present where the step may use the install of the one before it. */
  bench?: Bench;
  installStore?: InstallStore;
  /** The dollars reserved for this attempt, and how many of them have gone. With a `shortage`, the day's cap cut the slice. */
  budget: { slice: number; spent: number; shortage?: Stop };
  /** How the plugins' commands of this attempt have ended so far. They are logged with its result. */
  events: PluginResult[];
  /** The whole test runs that this attempt has made. They go on the board with its result. */
  runs: NewRuns;
  model: ModelAccess;
  registryToken?: string;
  secrets: Secrets;
  hostEnv: HostEnv;
  /** Commands run on a person's own machine, with no sandbox. */
  isExposed?: boolean;
  /** The shell of the settings, unless told otherwise. */
  openShell(config?: Partial<ShellConfig>): Promise<Shell>;
  confirmCommand: ConfirmCommand;
  report(activity: Activity): void;
  /** Says how to save what the expert has written. That is done now and then, and however the step ends. */
  saveWith(save: () => Promise<Draft | undefined>): void;
  /** Adds to `state` the revisions that have come since the claim. */
  listen?(): Promise<void>;
  signal: AbortSignal;
}

export type Rejected = { kind: "reject" } & Omit<Rejection, "passed" | "subject">;
export type Judgement = { kind: "pass"; summary: string } | Rejected;

export interface StepResult {
  ending: Judgement | Exclude<Outcome, { kind: "verdict" }>;
  output?: Output;
  remarks?: Remarks;
  heard?: Heard;
  revisionsHeard?: number;
  /** It has passed, but a person should look before the run goes on. */
  stopAfter?: Stop;
  blocked?: boolean;
  /** A rejection that found nothing wrong with what the expert had written. */
  cutShort?: boolean;
  /** A commit on top of the run's head. It is pushed only if the gate passed. */
  head?: string;
}

export interface Pages {
  index: string;
  /** By path from the step's folder. */
  others?: Record<string, string>;
}

export interface Step {
  run(context: StepContext): Promise<StepResult>;
  /** Called once the unit's latest output is in the state. */
  render(state: State, unit: Unit): Pages;
  /** Those of its pages whose old text stays, marked as stale, when the output is sent back. */
  documents?(output: Output, state: State): Record<string, string>;
}

/** Makes a check that stops the run unless a logged command stands where it was given. `what` rests on the command. */
export function confirming({ state, confirmCommand }: StepContext, kind: ProblemKind, what: string, fix: string) {
  return async (order: CommandRef, says: Says): Promise<void> => {
    const doubt = await confirmCommand(state, order, says);
    if (doubt) throw new Problem(kind, `${what} cannot be confirmed: ${doubt}.`, fix);
  };
}

/** Passes unless there is a fault, in which case the same expert tries again. */
export function passUnless(faults: Reason[], passed: string, rejected: string): Judgement {
  return faults.length > 0 ? sendBack("RETRY", rejected, faults) : { kind: "pass", summary: passed };
}

export function sendBack(signal: Signal, summary: string, reasons: Reason[], tasks?: string[]): Rejected {
  return { kind: "reject", signal, summary, ...stated(reasons), tasks };
}

export function reject(summary: string, reasons: Reason[]): StepResult {
  return { ending: sendBack("RETRY", summary, reasons) };
}
