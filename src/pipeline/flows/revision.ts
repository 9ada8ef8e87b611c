import type { Flow, Route, StepDef } from "../../domain/flow.ts";
import { asCodeAlone, step, toPlan } from "./built-in.ts";
import { without } from "./reshape.ts";

const toReviser: Route = { to: "revise", limit: 3 };

/**
 * A flow as it goes on once its change is complete. The tasks keep their verdicts, and whatever comes later passes
 * gates 4 to 6 in steps of its own. Those are made from the run's, so they have its experts, hooks and plugins.
 */
export function forRevisions(steps: StepDef[]): StepDef[] {
  const end = steps.findLastIndex(({ each, when }) => each !== "run" || when === "several-batches") + 1;
  const last = `${steps[end - 1]?.name}`;
  const added = steps
    .filter(({ each }) => each !== "run")
    .flatMap(again)
    .map((def, index, all) => ({ ...def, needs: [all[index - 1]?.name ?? last] }));
  const later = steps.slice(end).map((def) => ({
    ...(def.gate === "7-rescan" ? asCodeAlone(rerouted(def)) : rerouted(def)),
    needs: def.needs.map((need) => (need === last ? `${added.at(-1)?.name}` : need)),
    ...(def.when === "sync" && { codeFirst: true }),
  }));
  return [...steps.slice(0, end), ...added, ...later];
}

/** A person's pull request has no plan, and only the run's own commits are judged. A plugin's gate would judge it all. */
export function forPullRequest(flow: Flow): Flow {
  const steps = forRevisions(flow.steps);
  const isKept = ({ gate, when, again, plugin }: StepDef): boolean =>
    !plugin && (gate === "0-codebase" || when === "sync" || again !== undefined);
  const others = steps.filter((def) => !isKept(def)).map(({ name }) => name);
  // Gate 0 needs a model only to repair the set-up of the tests.
  const kept = without(steps, others).map((def) =>
    def.gate === "0-codebase" && !def.expert ? { ...def, codeFirst: true } : def,
  );
  return { ...flow, steps: kept, reviseAt: toReviser.to, revised: true };
}

function again(def: StepDef): StepDef[] {
  const { name, uses = name, expert, gate, stage, plugin, before, after } = def;
  const shared = { needs: [], each: "run" as const, subject: "head" as const, again: name, gate, stage, before, after };
  if (def.each === "task") {
    const onReject = { BLOCKER: toPlan, SCOPE_EXPANSION: toPlan };
    return [
      step("suggestions", { ...shared, when: "suggestions" }),
      step("revise", { ...shared, when: "feedback", expert, onReject }),
    ];
  }
  const onReject = { BUG: toReviser, FINDING: toReviser, TEST_FINDING: toReviser };
  const reader = gate === "6-review" && expert && { expert, codeFirst: true };
  return [step(`${name}-again`, { ...shared, uses, plugin, when: "new-code", onReject, ...reader })];
}

/** A fault in the finished change is no longer one task's. */
function rerouted(def: StepDef): StepDef {
  const { FINDING, TEST_FINDING } = def.onReject;
  const routes = { ...(FINDING && { FINDING: toReviser }), ...(TEST_FINDING && { TEST_FINDING: toReviser }) };
  return { ...def, onReject: { ...def.onReject, ...routes } };
}
