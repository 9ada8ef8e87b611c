import type { Flow, StepDef } from "../domain/flow.ts";
import type { Scan } from "../domain/outputs/outputs.ts";

/** The code of `STEPS` that as a rule runs nothing of the repository's. Any other is taken to. */
export const ONLY_READING = [
  ...["brief", "prd", "design", "ui", "tech-review", "note"],
  ...["plan", "architecture", "docs", "review", "pull-review", "ask", "rescan"],
];

function runsCode({ name, uses = name, person, before = [], after = [] }: StepDef): boolean {
  return before.length + after.length > 0 || !(person || ONLY_READING.includes(uses));
}

const mayBeCode = ({ expert, signsOff }: StepDef): boolean => !expert || signsOff === true;

/** Whether the job of a step may run the repository's code. It goes on with any step that follows and needs no model. */
export function jobRunsCode({ steps }: Pick<Flow, "steps">, first: StepDef, scan?: Scan): boolean {
  // Gate 1 gives the commits' subjects to the repository's commitlint.
  const lints = (first.uses ?? first.name) === "plan" && scan?.history?.commitlint;
  if (lints || runsCode(first)) return true;
  // The set grows. A step with a condition may be passed over.
  const reached = new Set([first]);
  for (const { name, onReject } of reached) {
    const routes = name === first.name ? Object.values(onReject).flatMap(({ to, or = [] }) => [to, ...or]) : [];
    for (const next of steps)
      if ((next.needs.includes(name) || routes.includes(next.name)) && (mayBeCode(next) || next.when))
        reached.add(next);
  }
  return [...reached].some((def) => mayBeCode(def) && runsCode(def));
}
