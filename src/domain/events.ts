import { z } from "zod";
import { DeploymentEnd } from "./deployment.ts";
import { type Problem, ProblemKind } from "./errors/problem.ts";
import { Feedback, Unmended } from "./feedback.ts";
import { Flow, StepDef, Subject } from "./flow.ts";
import { Signal, Verdict } from "./gate.ts";
import { Attached, Duplicate, Material, Omission, StoredImage } from "./material.ts";
import { ShownServer } from "./mcp.ts";
import { Document } from "./outputs/documents.ts";
import { Draft } from "./outputs/draft.ts";
import { Heard } from "./outputs/heard.ts";
import { Unread } from "./outputs/history.ts";
import { Output } from "./outputs/outputs.ts";
import { Location } from "./outputs/plan.ts";
import { PLUGIN_EVENTS } from "./plugins.ts";
import { PullCustoms } from "./pull-customs.ts";

export const LOG_VERSION = 2;

const Strings = z.array(z.string());

export const Request = z.object({
  title: z.string(),
  body: z.string(),
  /** The comments of writers and of the author, then the text given with the command. */
  notes: z.array(z.object({ by: z.string(), text: z.string(), outsider: z.boolean().optional() })),
  /** Its author has no write access. */
  outsider: z.boolean().optional(),
  material: z.array(Material).optional(),
  images: z.array(StoredImage).optional(),
  omissions: z.array(Omission).optional(),
  issue: z.object({ number: z.number(), author: z.string() }).nullable(),
  /** The text of a command that only reads: the question, or what a review is to focus on. */
  asked: z.string().optional(),
  /** The review thread in which a question was asked, and the key of the reply that it is owed there. */
  replyTo: z.object({ thread: z.number(), key: z.string() }).optional(),
});
export type Request = z.infer<typeof Request>;

export const Job = z.object({ id: z.string(), url: z.string().optional() });
export type Job = z.infer<typeof Job>;

export const Stop = z.object({
  cause: z.enum([...ProblemKind.options, "limit"]),
  message: z.string(),
  fix: z.string(),
  detail: z.string().optional(),
});
export type Stop = z.infer<typeof Stop>;

export function stopFor({ kind, message, fix, detail }: Problem): Stop {
  return { cause: kind, message, fix, detail };
}

/** `topic` marks a question that code asks, so that it can find the answer. */
const Question = z.object({ question: z.string(), options: Strings, topic: z.literal("spec").optional() });
export type Question = z.infer<typeof Question>;

export const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("verdict"), verdict: Verdict }),
  z.object({ kind: z.literal("question"), ...Question.shape }),
  z.object({ kind: z.literal("stop"), ...Stop.shape }),
  /** The job ran out of time. Its draft holds the work so far. */
  z.object({ kind: z.literal("continue") }),
]);
export type Outcome = z.infer<typeof Outcome>;

export const Remarks = z.object({
  concerns: Strings,
  assumptions: Strings,
  /** Noted by code: the files of guidance that the expert was not given whole. */
  guidance: z.object({ cut: Strings, unread: z.array(Unread) }).optional(),
});
export type Remarks = z.infer<typeof Remarks>;

export const Cost = z.object({ dollars: z.number(), minutes: z.number() });
export type Cost = z.infer<typeof Cost>;

/** The command behind a decision that only a person can make. */
const CommandRef = z.object({ id: z.string(), by: z.string() });
export type CommandRef = z.infer<typeof CommandRef>;

const SpecEntry = z.object({ id: z.string(), text: z.string(), source: Location });

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

export const Event = z.discriminatedUnion("type", [
  event("run.started", {
    run: z.string(),
    flow: z.string(),
    definition: Flow,
    request: Request,
    by: z.string(),
    base: z.object({ branch: z.string(), sha: z.string() }),
    /** A command or the settings named the base, and on GitHub it was not the default branch. */
    baseWasChosen: z.boolean().optional(),
    /** The commit to review or to revise. */
    head: z.string().optional(),
    /** The person's pull request that it revises, their latest commit, and their branch if that can take commits. */
    adopted: z
      .object({ pull: z.object({ id: z.number(), url: z.string() }), head: z.string(), branch: z.string().optional() })
      .optional(),
    waitsForApproval: z.boolean(),
    /** The work branch takes only commits that GitHub has signed. */
    signed: z.boolean().optional(),
    publisher: z.enum(["action", "app", "cli"]),
    versions: z.object({ action: z.string(), settings: z.string() }),
    cap: Cost,
    batchSize: z.number(),
    /** The dollars that one job reserves. */
    slice: z.number(),
    /** The document templates that the team has edited, by name. */
    layouts: z.record(z.string(), z.string()).optional(),
    servers: z.array(ShownServer).optional(),
    pull: PullCustoms.optional(),
    duplicates: z.array(Duplicate).optional(),
  }),
  event("command.received", {
    id: z.string(),
    by: z.string(),
    name: z.string(),
    writtenAt: z.string(),
    /** Where it was given, if it acted on the run. */
    on: z.enum(["issue", "pull"]).optional(),
    /** The images in its text, and in the feedback that it took up. */
    attached: Attached.optional(),
  }),
  /** From here on the run plays these steps, which include those of a revision. */
  event("flow.revised", { steps: z.array(StepDef) }),
  event("batch.opened", { batch: z.string(), tasks: Strings }),
  /** The checkpoint after a batch. `replan` is the drift that the remaining tasks cannot live with. */
  event("batch.finished", { batch: z.string(), head: z.string(), drift: Strings, replan: Strings }),
  event("step.assigned", {
    attempt: z.string(),
    unit: z.string(),
    step: z.string(),
    subject: Subject,
    batch: z.string().optional(),
    tasks: Strings,
    /** It begins a batch or a round of rework, which is what a loop paces. */
    opensRound: z.boolean().optional(),
  }),
  event("step.claimed", {
    attempt: z.string(),
    nonce: z.string(),
    job: Job,
    reserved: z.number(),
    sandboxed: z.boolean(),
  }),
  /** What a long attempt has written so far, against the death of its job. */
  event("step.saved", { attempt: z.string(), draft: Draft }),
  event("step.finished", {
    attempt: z.string(),
    outcome: Outcome,
    output: Output.optional(),
    draft: Draft.optional(),
    remarks: Remarks.optional(),
    heard: Heard.optional(),
    /** How many revisions the expert had heard, if some came while it worked. */
    revisionsHeard: z.number().optional(),
    /** The expert declared that it could not go on. */
    blocked: z.boolean().optional(),
    /** The work branch's new head, if the step committed. */
    head: z.string().optional(),
    cost: Cost,
  }),
  /** The result of an attempt that was superseded while it ran. Only its cost counts, and its files are kept. */
  event("step.discarded", { attempt: z.string(), draft: Draft.optional(), cost: Cost }),
  /** Its job ended with no result, or never began. */
  event("step.died", {
    attempt: z.string(),
    cost: Cost,
    /** The job's own tally says that this is all it spent. Otherwise it is the most that it can have. */
    exact: z.boolean().optional(),
  }),
  event("step.retried", { unit: z.string() }),
  /** What it judged has come back unchanged, so its verdict stands again. */
  event("step.reused", { unit: z.string(), batch: z.string().optional() }),
  /** A step of a revision has nothing to do. */
  event("step.skipped", { unit: z.string() }),
  /** Every reason for its rejection has been waived. */
  event("step.excused", { unit: z.string(), summary: z.string() }),
  event("steps.reopened", {
    /** The units that must mend something. They are given the notes. */
    targets: Strings,
    /** The units whose verdicts fall with them. */
    stale: Strings,
    /** Unfinished batches, which are formed again from the next plan. */
    droppedBatches: Strings.optional(),
    from: z.object({ unit: z.string(), signal: Signal }).optional(),
    /** It hands over the notes that were waiting for the planner. */
    replan: z.boolean().optional(),
    why: z.string(),
    notes: Strings,
  }),
  event("plan.proposed", {
    unit: z.string(),
    number: z.number(),
    hash: z.string(),
    needsPerson: Strings,
    waits: z.boolean(),
  }),
  event("plan.approved", {
    number: z.number(),
    hash: z.string(),
    /** Null when no person was needed. */
    order: CommandRef.nullable(),
  }),
  event("plan.revised", { by: z.string(), text: z.string() }),
  /** A revision that came while steps were running. */
  event("plan.steered", { by: z.string(), text: z.string() }),
  /** From the run before, whose stage this one does not play again. */
  event("document.adopted", { unit: z.string(), run: z.string(), document: Document }),
  /** The command that continues a build is a person's word for the documents that it carries over, until they change. */
  event("confirmation.carried", { unit: z.string() }),
  /** `number` counts the times that this step has asked. */
  event("documents.proposed", { unit: z.string(), number: z.number(), hash: z.string() }),
  event("documents.approved", { hash: z.string(), order: CommandRef }),
  event("documents.revised", { by: z.string(), text: z.string() }),
  event("question.asked", { unit: z.string(), ...Question.shape }),
  event("question.answered", { by: z.string(), text: z.string() }),
  event("mcp.asked", {}),
  event("mcp.answered", { given: z.boolean(), order: CommandRef }),
  /** The servers are no longer those that were shown, so no earlier answer holds. */
  event("mcp.changed", { servers: z.array(ShownServer) }),
  event("finding.waived", { id: z.string(), finding: z.string(), reason: z.string(), order: CommandRef }),
  event("feedback.received", { by: z.string(), items: z.array(Feedback) }),
  /** `mending` names the checks that follow as feedback. */
  event("ci.failed", { mending: Strings, unmended: z.array(Unmended) }),
  event("spec.changed", {
    commit: z.string(),
    hash: z.string(),
    listed: Strings,
    added: z.array(SpecEntry),
    reworded: z.array(SpecEntry),
    removed: Strings,
  }),
  event("gaps.found", { unit: z.string(), requirements: Strings }),
  event("requirements.deferred", {
    requirements: Strings,
    decision: z.enum(["next", "debt", "ignore"]),
    order: CommandRef,
  }),
  /** Every gap has a decision. */
  event("gaps.settled", {}),
  event("goal.set", { by: z.string(), text: z.string() }),
  event("loop.set", { by: z.string(), minutes: z.number().nullable() }),
  event("sync.requested", { by: z.string() }),
  event("run.paused", { by: z.string() }),
  event("budget.changed", { by: z.string(), cap: Cost }),
  event("run.stopped", { unit: z.string().optional(), ...Stop.shape }),
  /** `keepsPause` when it only ends a stop, as a side effect of another command. */
  event("run.resumed", { by: z.string(), keepsPause: z.boolean().optional() }),
  /** Somebody else pushed to the work branch. */
  event("head.moved", { head: z.string() }),
  /** The work branch could not be pushed, so its commits wait on the board. */
  /** `over` is the commit that the work branch had then. */
  event("work.held", { over: z.string().optional() }),
  event("work.pushed", {}),
  /** A person's branch takes no commits, so the work is offered, as `patch` on the `head` that it has. */
  event("work.offered", { head: z.string(), patch: z.string() }),
  event("base.renamed", { branch: z.string() }),
  /** Without `to`, no pull request has the work for another base any more. */
  event("pull.retargeted", { to: z.object({ pull: z.number(), branch: z.string() }).optional() }),
  /** The issue was transferred or deleted. */
  event("issue.gone", {}),
  /** What closed the run has been undone. */
  event("run.reopened", {}),
  event("post.claimed", { key: z.string(), nonce: z.string() }),
  event("post.made", { key: z.string(), id: z.number(), url: z.string() }),
  ...PLUGIN_EVENTS,
  event("deployment.claimed", { workflow: z.string(), nonce: z.string(), after: z.number() }),
  event("deployment.released", {}),
  event("deployment.started", { id: z.number(), url: z.string() }),
  event("deployment.ended", DeploymentEnd.shape),
  event("run.ready", {}),
  /** People can see all that has happened so far. */
  event("run.published", {}),
  event("run.ended", {
    outcome: z.enum(["done", "merged", "closed", "cancelled", "discarded", "taken-over"]),
    note: z.string(),
  }),
]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** When an event was recorded, and by which job. */
export interface Stamp {
  at: string;
  writer: string;
}

/** An event as the log holds it. */
export type Entry = Event & Stamp;
