import type { ModelAccess } from "../agent/client.ts";
import type { Problem } from "../domain/errors/problem.ts";
import type { Job } from "../domain/events.ts";
import type { Tally } from "../domain/tally.ts";
import type { Activity, ConfirmCommand } from "../expert/step.ts";
import type { EventLog } from "../pipeline/event-log.ts";
import type { State, Unit } from "../pipeline/state.ts";
import type { Settings } from "../settings/schema.ts";
import type { InstallStore } from "../testing/install/stores.ts";
import type { Remote } from "../workspace/git/remote.ts";
import type { TeamFiles } from "../workspace/git/team-files.ts";
import type { Secrets } from "../workspace/secrets.ts";
import type { Signer } from "./run/signing.ts";

/** What a door gives the core, for the length of one job. */
export interface Host {
  publisher: State["publisher"];
  job: Job;
  remote: Remote;
  secrets: Secrets;
  /** Absent where there is no GitHub to sign commits. */
  signer?: Signer;
  settings(): Promise<Settings>;
  /** The commit at the tip of the default branch, if it has one. */
  defaultHead(): Promise<string | undefined>;
  /** From the default branch, like the settings. */
  teamFiles(): Promise<TeamFiles>;
  /** Starts a job for the unit's live attempt; twice is harmless. A `Problem` stops the run, any other error is passing. */
  dispatch(state: State, unit: Unit): Promise<void>;
  /** Makes what people see agree with the state. */
  publish(eventLog: EventLog): Promise<void>;
  /** The part of that which a claim changes. */
  showProgress(eventLog: EventLog): Promise<void>;
  /** Whether it may push the agents' code. Absent where that starts no CI. */
  mayPushWork?(): Promise<boolean>;
  jobEnded(id: string): Promise<boolean>;
  /** What a job that has ended last noted of an attempt. Undefined if that cannot be known. */
  tallyOf?(job: string, attempt: string): Promise<Tally | undefined>;
  /** Whether a job for the unit is waiting for a runner, or starting. */
  isQueued(state: State, unit: Unit): Promise<boolean>;
}

/** What a job needs on top of that to run steps. */
export interface Worker {
  scratch: string;
  model: ModelAccess;
  /** It has no access to a model, and so takes only what code may see through. */
  codeAlone?: boolean;
  registryToken?: string;
  /** Keeps what set-up left for later steps. */
  installStore?: InstallStore;
  sandboxed: boolean;
  /** A person's, and not a runner that is thrown away. */
  isOwnMachine?: boolean;
  /** Why no step may run on this machine. */
  unfit?: Problem;
  /** Whether its time is billed, and so counts against the cap on runner minutes. */
  metered: boolean;
  /** The process's environment. Only what locates toolchains is taken from it. */
  hostEnv: Record<string, string | undefined>;
  confirmCommand: ConfirmCommand;
  report(activity: (Activity & { unit?: Unit }) | { kind: "started" | "finished"; state: State; unit: Unit }): void;
  /** Keeps the tally where `Host.tallyOf` will find it, even if the job is killed the next moment. */
  noteTally?(attempt: string, tally: Tally): void;
  /** A person or the runner has stopped the job. */
  interrupted?: AbortSignal;
  /** The job has just time enough left to save its work. */
  deadline?: AbortSignal;
}

export type Log = (...lines: string[]) => void;
