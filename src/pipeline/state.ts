import type { Deployment } from "../domain/deployment.ts";
import type { CommandRef, Cost, EventOf, Job, Outcome, Question, Remarks, Stamp, Stop } from "../domain/events.ts";
import type { Feedback, Unmended } from "../domain/feedback.ts";
import type { Subject } from "../domain/flow.ts";
import type { Signal, Verdict } from "../domain/gate.ts";
import type { Attached } from "../domain/material.ts";
import type { Architecture } from "../domain/outputs/architecture.ts";
import type { Document } from "../domain/outputs/documents.ts";
import type { Draft } from "../domain/outputs/draft.ts";
import type { Revision } from "../domain/outputs/finding.ts";
import type { Grant, Reply } from "../domain/outputs/heard.ts";
import type { Evidence, Output, OutputOf, Scan, SpecUse } from "../domain/outputs/outputs.ts";
import { type Dependency, isPictured, labelOf, type Plan } from "../domain/outputs/plan.ts";
import type { PluginResult } from "../domain/plugins.ts";

/** One step for one scope: the run, a batch or a task. */
export interface Unit {
  key: string;
  step: string;
  subject: Subject;
  batch?: string;
  tasks: string[];
  /** `finished` holds an outcome that `decide` has yet to act on. */
  status: "open" | "assigned" | "claimed" | "finished" | "passed";
  attempts: number;
  /** The attempt whose result counts, while there is one. */
  live?: { id: string } & Stamp;
  job?: Job;
  outcome?: Outcome;
  /** The latest verdict. It stands only while the status is `passed`. */
  verdict?: Verdict;
  /** The output of the last attempt that passed, and of the last that left any. */
  accepted?: Output;
  latest?: Output;
  /** What it has written since its last pass, and the one attempt that may replace that: the last to begin. */
  draft?: Draft;
  drafter?: string;
  remarks?: Remarks;
  /** How many revisions there were when its latest attempt began. */
  revisionsHeard?: number;
  /** What its last pass rested on. While that is unchanged, the pass can be reused. */
  basis?: string;
  /** The code as it stood at its last pass. */
  passedAt?: string;
  /** Outputs that were accepted and then sent back, newest first. */
  superseded: { generation: number; output: Output }[];
  /** What others sent back for it to mend. */
  feedback: string[];
  /** A line for each attempt that did not pass. */
  failures: string[];
  rounds: Partial<Record<Signal, number>>;
  deaths: number;
  continuations: number;
  timesSentBack: number;
}

export interface Batch {
  id: string;
  tasks: string[];
  checkpoint?: { head: string; drift: string[] };
}

/** An item of feedback, on its way to an answer. */
export interface Item extends Feedback {
  by: string;
  /** When it came: the head, how many batches had been opened, and the id of the latest command. */
  arrival: { head: string; batches: number; command?: string };
  /** Why code left its suggestion to the developer. */
  passedOn?: string;
  answer?: Omit<Reply, "item">;
  commits: string[];
  /** The number of the event that ended its round. */
  answeredAt?: number;
}

interface Claim {
  unit: string;
  nonce: string;
  job: Job;
  reserved: number;
  at: string;
}

/** What the run needs from a person. `id` is the number of the event that began the wait. */
export type Wait = { id: number; unit?: string } & (
  | { kind: "approval" }
  | { kind: "consent" }
  | { kind: "documents"; number: number; hash: string; at: string }
  | ({ kind: "question"; at: string } & Question)
  | { kind: "gaps"; requirements: string[] }
  | ({ kind: "stop" } & Stop)
);

interface Proposal {
  number: number;
  hash: string;
  needsPerson: string[];
  waits: boolean;
  at: string;
}

/** What a person last approved. Later plans that stay within it need no new approval. */
interface Consent {
  order: CommandRef;
  number: number;
  shownAt: string;
  plan: Plan;
  failing: string[];
}

type Deferral = Pick<EventOf<"requirements.deferred">, "decision" | "order">;

export interface Post {
  nonce: string;
  writer: string;
  made?: { id: number; url: string };
}

export interface State extends Omit<EventOf<"run.started">, "type" | "head"> {
  events: number;
  /** Goes up with each gate passed and each step back. */
  generation: number;
  /** The number of the last event that changed what people should see, and whether they can see it. */
  version: number;
  published: boolean;
  /** The base that the run began on. `base` moves on when the base branch is merged in. */
  firstBase: string;
  /** What stands in its place once the base branch has been rewritten. */
  root?: string;
  /** The work branch's head; the base until something is committed. */
  head: string;
  headMoved: boolean;
  /** The head as the gates last knew it, while the work branch has yet to catch up; `merge` brings the base in too. */
  sync?: { from: string; merge: boolean };
  /** Files that people changed on the work branch, and files whose merge conflicts were resolved. */
  theirs: Set<string>;
  resolved: Set<string>;
  held: boolean;
  /** Where the work branch was when the commits that wait on the board were refused. */
  heldAt?: string;
  units: Map<string, Unit>;
  /** The unit of each attempt that may still report. */
  attempts: Map<string, string>;
  /** The key of the newest unit that judges a batch, by step and task. */
  batchUnits: Map<string, string>;
  claims: Map<string, Claim>;
  batches: Batch[];
  batchesOpened: number;
  /** The accepted documents, by step. */
  documents: Map<string, Document>;
  /** The latest request for approval at each step that shows documents, and who gave it. */
  confirmations: Map<string, { number: number; shownAt: string; order?: CommandRef }>;
  scan?: Scan;
  plan?: Plan;
  architecture?: Architecture;
  proposal?: Proposal;
  spec?: SpecUse;
  /** What has changed in the spec since the planner last saw it, at `since`. */
  specChange?: { since: string } & Pick<EventOf<"spec.changed">, "added" | "reworded" | "removed">;
  specChangedSinceConsent: boolean;
  /** By requirement id. */
  deferrals: Map<string, Deferral>;
  approvedHash?: string;
  consent?: Consent;
  revisedSinceConsent: boolean;
  /** When the MCP servers were first shown, and the answer in force. */
  mcpAskedAt?: string;
  mcpConsent?: { given: boolean; order: CommandRef };
  /** Notes that wait for the planner until no step is running. */
  replan: string[];
  feedback: Item[];
  /** One that the planner claimed has the hashes of that plan's tasks. */
  grants: (Grant & { tasks?: string[] })[];
  offer?: string;
  /** The change as it was when gate 6 last passed all of it. */
  reviewed?: Revision;
  /** Failed checks that are only reported, by the number of the event. */
  ciReports: { id: number; unmended: Unmended[] }[];
  /** The number of the event since which the run has been moved from its pull request, and not from its issue. */
  onPullSince?: number;
  /** Read it with `attachedTo`. It is no part of the request, whose hash verdicts rest on. */
  attachedLater?: Attached[];
  goal?: { by: string; text: string; planned: boolean };
  loopMinutes: number | null;
  /** The latest batch or round of rework. It is open until its developers are done. */
  round?: { at: string; open: boolean };
  paused: boolean;
  /** How each command of a plugin last ended, for each unit. */
  plugins: Map<string, PluginResult>;
  /** Every finding that could be waived, by id, and the waivers given. */
  waivable: Map<string, string>;
  waivers: Map<string, Omit<EventOf<"finding.waived">, "type">>;
  /** One that `steers` came while steps ran. `takenBy` is the unit that then acted on it. */
  revisions: { by: string; text: string; steers?: true; takenBy?: string }[];
  answers: ({ by: string; text: string } & Omit<Question, "options">)[];
  /** When each command was written, by id, in the order received. */
  commands: Map<string, string>;
  posts: Map<string, Post>;
  spent: Cost;
  /** What had been spent when a plan was first approved. */
  spentPlanning?: Cost;
  /** True once a dead job has been charged more than it is known to have spent. */
  spendEstimated: boolean;
  unsandboxed: boolean;
  wait?: Wait;
  /** The number of the event at which every gate had passed, while that holds. */
  ready?: number;
  timesReady: number;
  /** An open pull request that takes the work to a branch which it was not judged against. */
  otherBase?: EventOf<"pull.retargeted">["to"];
  issueGone?: boolean;
  deployment?: Deployment;
  end?: Omit<EventOf<"run.ended">, "type">;
}

/** The oldest commit that a job needs. */
export function rootOf({ root, firstBase }: State): string {
  return root ?? firstBase;
}

export function workBranch(run: string): string {
  return `dg/work/${run}`;
}

/** Where the run's commits go. A fork's pull request has no such branch, so they stay on the board. */
export function branchOf({ run, adopted }: Pick<State, "run" | "adopted">): string | undefined {
  return adopted ? adopted.branch : workBranch(run);
}

/** How the ids begin of the runs that revise a person's pull request. */
export function adoptionPrefix(pull: number | string): string {
  return `fix-${pull}`;
}

export function boardBranch(run: string): string {
  return `dg/board/${run}`;
}

export function codeOf({ base, head }: State): string {
  return `${base.sha}..${head}`;
}

export function isReviewed({ reviewed, base, head }: State): boolean {
  return reviewed?.head === head && reviewed.base === base.sha;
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

/** The accepted work of the plan's tasks, without that of revisions. */
export function taskWorks({ units }: State): OutputOf<"work">[] {
  return [...units.values()].flatMap(({ accepted: work, tasks }) =>
    work?.kind === "work" && tasks.length > 0 ? work : [],
  );
}

/** The plan's new dependencies that no task has committed yet. */
export function dependenciesToAdd(state: State): Dependency[] {
  const installed = new Set(accepted(state, "work").flatMap(({ dependencies }) => dependencies));
  return state.plan?.newDependencies.filter((one) => !installed.has(labelOf(one))) ?? [];
}

/** What the developers, and then QA, have cited for the criteria. */
export function acceptedEvidence(state: State): Evidence[] {
  return [...accepted(state, "work"), ...accepted(state, "verification")].flatMap(({ evidence }) => evidence);
}

export function dollarsLeft(state: State): number {
  const reserved = [...state.claims.values()].reduce((sum, claim) => sum + claim.reserved, 0);
  return Math.max(0, state.cap.dollars - state.spent.dollars - reserved);
}

export function pullRequestOf(state: State): Post["made"] {
  return state.adopted?.pull ?? state.posts.get("pull-request")?.made;
}

/** Nothing is running, and nothing will until a person acts. */
export function isIdle(state: State): boolean {
  if (state.claims.size > 0 || liveUnits(state).length > 0) return false;
  return Boolean(state.end || state.wait || state.paused || state.ready);
}

/** Whether the run could need the safety net: a job may die, a loop may be resting, a deployment may be running, or people have yet to be told. */
export function needsSchedule(state: State): boolean {
  return !(isIdle(state) && state.published) || owesDeployment(state);
}

export const DEPLOYMENT_POST = "deployment";

/** The change is merged on GitHub, its flow deploys, and the issue has yet to hear how that went. */
export function owesDeployment(state: State): boolean {
  const { end, publisher, posts } = state;
  if (end?.outcome !== "merged" || publisher === "cli" || posts.get(DEPLOYMENT_POST)?.made) return false;
  return state.definition.steps.some(({ name }) => name === "devops");
}

/** The images of the request and of later commands, and all that those point to and the experts did not get. */
export function attachedTo({ request, attachedLater = [] }: State): Attached {
  const all = [request, ...attachedLater];
  return {
    images: all.flatMap(({ images = [] }) => images),
    omissions: all.flatMap(({ omissions = [] }) => omissions),
  };
}

/** The repository has no tests, and the plan nothing that a test could show. */
export function staysWithoutTests({ scan, plan }: Pick<State, "scan" | "plan">): boolean {
  return Boolean(scan?.starter && plan?.tasks.every(isPictured));
}
