import type { Flow, Route, Stage, StepDef } from "../../domain/flow.ts";
import type { Gate } from "../../domain/gate.ts";

/** A flow before a pack has had its say. */
type Outline = Pick<Flow, "steps" | "reviseAt">;
type Spec = Omit<StepDef, "name" | "onReject"> & Partial<Pick<StepDef, "onReject">>;

export function step(name: string, spec: Spec): StepDef {
  const retry = spec.expert ? { RETRY: { to: name, limit: 2 } } : {};
  return { name, ...spec, onReject: { ...retry, ...spec.onReject } };
}

export function asCodeAlone({ expert, onReject: { RETRY, ...onReject }, ...def }: StepDef): StepDef {
  return { ...def, onReject };
}

export const toPlan: Route = { to: "plan", limit: 2 };
export const toArchitecture: Route = { to: "architecture", limit: 2 };
export const toDeveloper: Route = { to: "develop", limit: 3 };
export const toQa: Route = { to: "qa", limit: 3 };

const feature: Outline = {
  reviseAt: "plan",
  steps: [
    step("scan", { needs: [], each: "run", gate: "0-codebase", expert: "codebase-analyst", subject: "base" }),
    step("plan", { needs: ["scan"], each: "run", gate: "1-plan", expert: "planner", subject: "plan" }),
    step("architecture", {
      needs: ["plan"],
      each: "run",
      gate: "2-architecture",
      expert: "architect",
      signsOff: true,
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
    step("approval", { needs: ["docs"], each: "run", person: true, subject: "plan" }),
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
      uses: "review",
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
      onReject: {
        GOAL_UNMET: { to: "plan", limit: 20 },
        FINDING: { ...toDeveloper, limit: 1 },
        TEST_FINDING: { ...toQa, limit: 1 },
      },
    }),
    step("sync", { needs: [], each: "run", when: "sync", expert: "developer", subject: "head" }),
  ],
};

const CODE_ALONE_FOR_A_BUG: (Gate | undefined)[] = ["0-codebase", "7-rescan"];

const bug: Outline = {
  ...feature,
  steps: feature.steps.map((def) => (CODE_ALONE_FOR_A_BUG.includes(def.gate) ? asCodeAlone(def) : def)),
};

const review: Outline = {
  steps: [step("pull-review", { needs: [], each: "run", gate: "6-review", expert: "analyst", subject: "head" })],
};

const ask: Outline = {
  steps: [step("ask", { needs: [], each: "run", expert: "codebase-analyst", subject: "head" })],
};

function writing(name: string, stage: Stage, expert: string, needs: string[], more: Partial<Spec> = {}): StepDef {
  return step(name, { needs, each: "run", expert, subject: "document", stage, ...more });
}

/** `/dg revise` goes to `first`, and so through every document that the person was shown. */
function confirming(name: string, stage: Stage, need: string, first: string): StepDef {
  const onReject = { REVISION_NEEDED: { to: first, limit: 0 } };
  return step(name, { needs: [need], each: "run", person: true, subject: "document", stage, onReject });
}

const toDocument: Route = { to: "design", or: ["prd", "ui"], limit: 2 };
const toPrd: Route = { to: "prd", limit: 2 };
const planningAgain = { BLOCKER: toPrd, STAGE_RETRY: { to: "prd", limit: 1 } };

/** The feature flow's step, as it builds from the documents. */
function building(def: StepDef): StepDef {
  const staged = { ...def, stage: "development" as const };
  if (def.name === "scan") return { ...asCodeAlone(staged), needs: ["confirm-design"] };
  if (def.name === "plan") return { ...staged, expert: "scrum-master" };
  if (def.name === "rescan") return { ...staged, needs: ["devops"] };
  if (!def.expert || def.when === "sync") return staged;
  const revision = def.name === "qa" && { REVISION_NEEDED: toDocument };
  return { ...staged, onReject: { ...def.onReject, ...revision, STAGE_RETRY: { to: "plan", limit: 1 } } };
}

// The deployment files are a task of the plan, so that they pass the gates too. Starting the product needs no model.
const devops = step("devops", {
  needs: ["final-review"],
  each: "run",
  when: "service",
  subject: "head",
  stage: "deployment",
  onReject: { BLOCKER: toPlan },
});

const idea: Outline = {
  ...feature,
  steps: [
    writing("brief", "brief", "pm", []),
    confirming("confirm-brief", "brief", "brief", "brief"),
    writing("prd", "planning", "pm", ["confirm-brief"]),
    confirming("confirm-prd", "planning", "prd", "prd"),
    writing("design", "planning", "architect", ["confirm-prd"], { onReject: planningAgain }),
    writing("ui", "planning", "ui-designer", ["confirm-prd"], { when: "interface", onReject: planningAgain }),
    writing("tech-review", "review", "tech-lead", ["design", "ui"], { onReject: { REVISION_NEEDED: toDocument } }),
    confirming("confirm-design", "review", "tech-review", "prd"),
    ...feature.steps.map(building).flatMap((def) => (def.name === "rescan" ? [devops, def] : def)),
  ],
};

/** `revision` is for a person's pull request. `forPullRequest` cuts it down, once the pack has had its say. */
export const OUTLINES = { feature, bug, revision: bug, review, ask, idea };
export type FlowName = keyof typeof OUTLINES;
