import type { Cost, Entry, EventOf, Outcome, Stamp } from "../../domain/events.ts";
import { expertOf } from "../../pipeline/flows/flows.ts";
import type { State } from "../../pipeline/state.ts";
import { type EvidenceList, evidenceOf } from "./evidence.ts";

type Ending = "passed" | "rejected" | "asked" | "stopped" | "continued" | "died" | "discarded";

/** One try at one step. */
export interface Attempt extends Cost {
  id: string;
  step: string;
  tasks: string[];
  expert: string | null;
  result: "queued" | "running" | Ending;
  summary: string;
  /** The commit or content hash that its verdict is about. */
  subject: string | null;
  reasons: string[];
  evidence: EvidenceList[];
  assignedAt: string;
  startedAt: string | null;
  endedAt: string | null;
  jobUrl: string | null;
}

export function attemptsOf(state: State, entries: Entry[]): Attempt[] {
  const attempts = new Map<string, Attempt>();
  const latest = new Map<string, Attempt>();
  const update = (id: string, changes: Partial<Attempt>): void => void Object.assign(attempts.get(id) ?? {}, changes);
  const drop = (attempt: Attempt | undefined, at: string): void => {
    if (attempt && !attempt.endedAt) update(attempt.id, { ...DISCARDED, endedAt: at });
  };
  for (const entry of entries) {
    const { at } = entry;
    if (entry.type === "step.assigned") {
      const attempt = queued(entry, expertOf(state, entry) ?? null);
      drop(latest.get(entry.unit), at);
      attempts.set(attempt.id, attempt);
      latest.set(entry.unit, attempt);
    }
    if (entry.type === "step.claimed")
      update(entry.attempt, { result: "running", startedAt: at, jobUrl: entry.job.url ?? null });
    if (entry.type === "step.finished") {
      const evidence = evidenceOf(entry);
      update(entry.attempt, { ...endingOf(entry.outcome), ...entry.cost, evidence, endedAt: at });
    }
    if (entry.type === "step.died") update(entry.attempt, { ...DIED, ...entry.cost, endedAt: at });
    if (entry.type === "step.discarded") update(entry.attempt, { ...DISCARDED, ...entry.cost, endedAt: at });
  }
  // No event ends an attempt that is called off before its job reports.
  for (const [unit, attempt] of latest) if (!state.units.get(unit)?.live) drop(attempt, `${entries.at(-1)?.at}`);
  return [...attempts.values()];
}

const DIED = { result: "died", summary: "Its job ended without a result" } as const;
const DISCARDED = { result: "discarded", summary: "Called off, so it counts for nothing" } as const;

function queued({ attempt, step, tasks, at }: EventOf<"step.assigned"> & Stamp, expert: string | null): Attempt {
  return {
    id: attempt,
    step,
    tasks,
    expert,
    result: "queued",
    summary: "",
    subject: null,
    reasons: [],
    evidence: [],
    assignedAt: at,
    startedAt: null,
    endedAt: null,
    jobUrl: null,
    dollars: 0,
    minutes: 0,
  };
}

function endingOf(outcome: Outcome): Partial<Attempt> {
  if (outcome.kind === "verdict") {
    const { verdict } = outcome;
    const { summary, subject } = verdict;
    return verdict.passed
      ? { result: "passed", summary, subject }
      : { result: "rejected", summary, subject, reasons: verdict.reasons };
  }
  if (outcome.kind === "question") return { result: "asked", summary: outcome.question, reasons: outcome.options };
  if (outcome.kind === "stop")
    return {
      result: "stopped",
      summary: outcome.message,
      reasons: [outcome.detail, outcome.fix].flatMap((text) => text || []),
    };
  return { result: "continued", summary: "Its work goes on in a new job" };
}
