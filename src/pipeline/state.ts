import type { Architecture } from "../domain/architecture.ts";
import type { Cost, EventOf, Job, Outcome, Remarks, Stop } from "../domain/events.ts";
import type { Signal, Verdict } from "../domain/gate.ts";
import type { Output, OutputOf, Scan } from "../domain/outputs.ts";
import type { Plan } from "../domain/plan.ts";

/** One step for one scope: the run, a batch or a task. */
export interface Unit {
  key: string;
  step: string;
  batch?: string;
  tasks: string[];
  /** `finished` holds an outcome that `decide` has yet to act on. */
  status: "open" | "assigned" | "claimed" | "finished" | "passed";
  attempts: number;
  /** The attempt whose result counts, while there is one. */
  live?: { id: string; since: string };
  job?: Job;
  outcome?: Outcome;
  /** The latest verdict. It stands only while the status is `passed`. */
  verdict?: Verdict;
  /** The output of the last attempt that passed, and of the last that left any. */
  accepted?: Output;
  latest?: Output;
  remarks?: Remarks;
  /** What others sent back for it to mend. */
  feedback: string[];
  /** A line for each attempt that did not pass. */
  failures: string[];
  rounds: Partial<Record<Signal, number>>;
  deaths: number;
}

export interface Batch {
  id: string;
  tasks: string[];
}

export interface Claim {
  unit: string;
  nonce: string;
  job: Job;
  reserved: number;
  at: string;
}

/** What the run needs from a person. `id` is the number of the event that began the wait. */
export type Wait = { id: number; unit?: string } & (
  | { kind: "approval" }
  | { kind: "question"; question: string; options: string[] }
  | ({ kind: "stop" } & Stop)
);

export interface Proposal {
  number: number;
  hash: string;
  needsPerson: string[];
  at: string;
}

export type Approval = Omit<EventOf<"plan.approved">, "type"> & { shownAt: string };

export interface Post {
  nonce: string;
  claimedAt: string;
  made?: { id: number; url: string };
}

export interface State extends Omit<EventOf<"run.started">, "type"> {
  events: number;
  /** The work branch's head; the base until something is committed. */
  head: string;
  headMoved: boolean;
  held: boolean;
  units: Map<string, Unit>;
  /** The unit of each attempt that may still report. */
  attempts: Map<string, string>;
  claims: Map<string, Claim>;
  batches: Batch[];
  batchesOpened: number;
  scan?: Scan;
  plan?: Plan;
  architecture?: Architecture;
  proposal?: Proposal;
  /** The approval in force. Each replaces the one before. */
  approval?: Approval;
  revisions: { by: string; text: string }[];
  answers: { by: string; question: string; text: string }[];
  commands: Set<string>;
  posts: Map<string, Post>;
  spent: Cost;
  /** True once a dead job has been charged its whole slice. */
  spendEstimated: boolean;
  unsandboxed: boolean;
  wait?: Wait;
  /** Every gate has passed; what is left is to hand the change over. */
  ready: boolean;
  end?: Omit<EventOf<"run.ended">, "type">;
}

export function workBranch(run: string): string {
  return `dg/work/${run}`;
}

export function boardBranch(run: string): string {
  return `dg/board/${run}`;
}

export function liveUnits(state: State): Unit[] {
  return [...state.units.values()].filter((unit) => unit.live);
}

/** The unit for which this attempt is still the one that counts. */
export function unitOfAttempt(state: State, attempt: string): Unit | undefined {
  const unit = state.units.get(state.attempts.get(attempt) ?? "");
  return unit?.live?.id === attempt ? unit : undefined;
}

/** The accepted outputs of one kind, in the order their units began. */
export function accepted<Kind extends Output["kind"]>(state: State, kind: Kind): OutputOf<Kind>[] {
  return [...state.units.values()]
    .map((unit) => unit.accepted)
    .filter((output): output is OutputOf<Kind> => output?.kind === kind);
}

export function dollarsLeft(state: State): number {
  const reserved = [...state.claims.values()].reduce((sum, claim) => sum + claim.reserved, 0);
  return Math.max(0, state.cap.dollars - state.spent.dollars - reserved);
}
