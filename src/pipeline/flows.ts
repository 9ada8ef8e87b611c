import type { Subject } from "../domain/events.ts";
import type { Expert, Gate, Signal } from "../domain/gate.ts";

export interface Route {
  to: string;
  limit: number;
}

export interface StepDef {
  name: string;
  needs: string[];
  each: "run" | "batch" | "task";
  /** A step with neither a gate nor an expert is a person's approval. */
  gate?: Gate;
  expert?: Expert;
  subject: Subject;
  /** `sync` runs outside the order of the rest, whenever the work branch must catch up with people or with its base. */
  when?: "several-batches" | "sync";
  /** A signal with no route stops the run for a person. */
  onReject: Partial<Record<Signal, Route>>;
}

export interface Flow {
  /** In an order that puts each step after those it needs. */
  steps: StepDef[];
  /** Where revisions, goals and feedback go. A flow without it changes no code, and ends with its one verdict. */
  reviseAt?: string;
}

type Spec = Omit<StepDef, "name" | "onReject"> & Partial<Pick<StepDef, "onReject">>;

function step(name: string, spec: Spec): StepDef {
  const retry = spec.expert ? { RETRY: { to: name, limit: 2 } } : {};
  return { name, ...spec, onReject: { ...retry, ...spec.onReject } };
}

const toPlan: Route = { to: "plan", limit: 2 };
const toArchitecture: Route = { to: "architecture", limit: 2 };
const toDeveloper: Route = { to: "develop", limit: 3 };
const toQa: Route = { to: "qa", limit: 3 };

const feature: Flow = {
  reviseAt: "plan",
  steps: [
    step("scan", { needs: [], each: "run", gate: "0-codebase", expert: "codebase-analyst", subject: "base" }),
    step("plan", { needs: ["scan"], each: "run", gate: "1-plan", expert: "planner", subject: "plan" }),
    step("architecture", {
      needs: ["plan"],
      each: "run",
      gate: "2-architecture",
      expert: "architect",
      subject: "plan",
      onReject: { BLOCKER: toPlan },
    }),
    step("docs", {
      needs: ["architecture"],
      each: "run",
      gate: "3-docs",
      expert: "doc-validator",
      subject: "plan",
      onReject: { PLAN_CONFLICT: toPlan, ARCH_CONFLICT: toArchitecture },
    }),
    step("approval", { needs: ["docs"], each: "run", subject: "plan" }),
    step("develop", {
      needs: ["approval"],
      each: "task",
      gate: "4-tdd",
      expert: "developer",
      subject: "task",
      onReject: { BLOCKER: toPlan, SCOPE_EXPANSION: toPlan, ARCH_CONFLICT: toArchitecture },
    }),
    step("qa", {
      needs: ["develop"],
      each: "batch",
      gate: "5-verify",
      expert: "qa-tester",
      subject: "batch",
      onReject: { BUG: toDeveloper, BLOCKER: toPlan },
    }),
    step("review", {
      needs: ["qa"],
      each: "batch",
      gate: "6-review",
      expert: "analyst",
      subject: "batch",
      onReject: { FINDING: toDeveloper, TEST_FINDING: toQa },
    }),
    step("final-review", {
      needs: ["review"],
      each: "run",
      when: "several-batches",
      gate: "6-review",
      expert: "analyst",
      subject: "head",
      onReject: { FINDING: toDeveloper, TEST_FINDING: toQa },
    }),
    step("rescan", {
      needs: ["final-review"],
      each: "run",
      gate: "7-rescan",
      expert: "codebase-analyst",
      subject: "head",
    }),
    step("finish", {
      needs: ["rescan"],
      each: "run",
      gate: "8-finish",
      subject: "head",
      // The budget is the real limit on a goal.
      onReject: { GOAL_UNMET: { to: "plan", limit: 20 } },
    }),
    step("sync", { needs: [], each: "run", when: "sync", expert: "developer", subject: "head" }),
  ],
};

const CODE_ALONE: (Gate | undefined)[] = ["0-codebase", "7-rescan"];

const bug: Flow = {
  ...feature,
  steps: feature.steps.map((def) =>
    CODE_ALONE.includes(def.gate) ? { ...def, expert: undefined, onReject: {} } : def,
  ),
};

const review: Flow = {
  steps: [step("pull-review", { needs: [], each: "run", gate: "6-review", expert: "analyst", subject: "head" })],
};

const FLOWS: Record<string, Flow> = { feature, bug, review };

export function flowNamed(name: string): Flow {
  const flow = FLOWS[name];
  if (!flow) throw new Error(`This version has no flow named ${name}`);
  return flow;
}

export function changesCode(name: string): boolean {
  return flowNamed(name).reviseAt !== undefined;
}

export function stepNamed(flow: Flow, name: string): StepDef {
  const found = flow.steps.find((candidate) => candidate.name === name);
  if (!found) throw new Error(`The flow has no step named ${name}`);
  return found;
}
