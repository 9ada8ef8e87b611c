import { z } from "zod";
import { Signal, Verdict } from "./gate.ts";
import { Output } from "./outputs.ts";
import { type Problem, ProblemKind } from "./problem.ts";

export const LOG_VERSION = 1;

const Strings = z.array(z.string());

export const Request = z.object({
  title: z.string(),
  body: z.string(),
  /** Writers' comments, then the text given with the command. */
  notes: z.array(z.object({ by: z.string(), text: z.string() })),
  issue: z.object({ number: z.number(), author: z.string() }).nullable(),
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

const Question = z.object({ question: z.string(), options: Strings });

export const Outcome = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("verdict"), verdict: Verdict }),
  z.object({ kind: z.literal("question"), ...Question.shape }),
  z.object({ kind: z.literal("stop"), ...Stop.shape }),
]);
export type Outcome = z.infer<typeof Outcome>;

export const Remarks = z.object({ concerns: Strings, assumptions: Strings });
export type Remarks = z.infer<typeof Remarks>;

export const Cost = z.object({ dollars: z.number(), minutes: z.number() });
export type Cost = z.infer<typeof Cost>;

function event<Type extends string, Shape extends z.ZodRawShape>(type: Type, shape: Shape) {
  return z.object({ type: z.literal(type), ...shape });
}

export const Event = z.discriminatedUnion("type", [
  event("run.started", {
    run: z.string(),
    flow: z.string(),
    request: Request,
    by: z.string(),
    base: z.object({ branch: z.string(), sha: z.string() }),
    waitsForApproval: z.boolean(),
    publisher: z.enum(["action", "app", "cli"]),
    versions: z.object({ action: z.string(), settings: z.string() }),
    cap: Cost,
  }),
  event("command.received", { id: z.string(), by: z.string(), name: z.string() }),
  event("batch.opened", { batch: z.string(), tasks: Strings }),
  event("step.assigned", {
    attempt: z.string(),
    unit: z.string(),
    step: z.string(),
    batch: z.string().optional(),
    tasks: Strings,
  }),
  event("step.claimed", {
    attempt: z.string(),
    nonce: z.string(),
    job: Job,
    reserved: z.number(),
    sandboxed: z.boolean(),
  }),
  event("step.finished", {
    attempt: z.string(),
    outcome: Outcome,
    output: Output.optional(),
    remarks: Remarks.optional(),
    /** The work branch's new head, if the step committed. */
    head: z.string().optional(),
    cost: Cost,
  }),
  /** The result of an attempt that was superseded while it ran. Only its cost counts. */
  event("step.discarded", { attempt: z.string(), cost: Cost }),
  event("step.died", { attempt: z.string(), cost: Cost }),
  event("step.retried", { unit: z.string() }),
  event("steps.reopened", {
    /** The units that must mend something. They are given the notes. */
    targets: Strings,
    /** The units whose verdicts fall with them. */
    stale: Strings,
    droppedBatch: z.string().optional(),
    from: z.object({ unit: z.string(), signal: Signal }).optional(),
    why: z.string(),
    notes: Strings,
  }),
  event("plan.proposed", { unit: z.string(), number: z.number(), hash: z.string(), needsPerson: Strings }),
  event("plan.approved", {
    number: z.number(),
    hash: z.string(),
    /** Null when the run was told not to wait. */
    order: z.object({ id: z.string(), by: z.string() }).nullable(),
  }),
  event("plan.revised", { by: z.string(), text: z.string() }),
  event("question.asked", { unit: z.string(), ...Question.shape }),
  event("question.answered", { by: z.string(), text: z.string() }),
  event("budget.changed", { by: z.string(), cap: Cost }),
  event("run.stopped", { unit: z.string().optional(), ...Stop.shape }),
  event("run.resumed", { by: z.string() }),
  /** Somebody else pushed to the work branch. */
  event("head.moved", { head: z.string() }),
  /** The work branch could not be pushed, so its commits wait on the board. */
  event("work.held", {}),
  event("work.pushed", {}),
  event("post.claimed", { key: z.string(), nonce: z.string() }),
  event("post.made", { key: z.string(), id: z.number(), url: z.string() }),
  event("run.ready", {}),
  event("run.ended", { outcome: z.enum(["done", "cancelled"]), note: z.string() }),
]);
export type Event = z.infer<typeof Event>;
export type EventOf<Type extends Event["type"]> = Extract<Event, { type: Type }>;

/** An event as the log holds it. */
export type Entry = Event & { at: string };
