import type { Event } from "../domain/events.ts";
import { STAGES, type StepDef } from "../domain/flow.ts";
import type { Document } from "../domain/outputs/documents.ts";
import type { Requirement } from "../domain/outputs/plan.ts";
import { stepNamed } from "./flows/flows.ts";
import { upstreamOf } from "./flows/reshape.ts";
import type { State, Unit } from "./state.ts";

export function documentOf<Kind extends Document["kind"]>(
  { documents }: Pick<State, "documents">,
  kind: Kind,
): Extract<Document, { kind: Kind }> | undefined {
  return [...documents.values()].find((each): each is Extract<Document, { kind: Kind }> => each.kind === kind);
}

/** What a person is asked to approve at a step: the documents before it that nobody has approved, by step. */
export function shownAt({ definition: { steps }, documents }: State, name: string): [string, Document][] {
  const upstream = upstreamOf(steps, name);
  const seen = upstream.filter(({ person }) => person).flatMap((def) => upstreamOf(steps, def.name));
  return upstream.flatMap((def): [string, Document][] => {
    const document = documents.get(def.name);
    return document && !seen.includes(def) ? [[def.name, document]] : [];
  });
}

/** Whether what a step needs of the product is known not to hold. */
export function doesNotApply(state: State, { when }: StepDef): boolean {
  if (when === "interface") return documentOf(state, "prd")?.userInterface === false;
  const design = when === "service" ? documentOf(state, "design") : undefined;
  return design !== undefined && !design.product;
}

/** A plan's requirements after its PRD was rewritten. Those that people added themselves stay. */
export function afterNewPrd(planned: Requirement[], before: Requirement[], now: Requirement[]): Requirement[] {
  const [old, current] = [before, now].map((list) => new Set(list.map(({ id }) => id))) as [Set<string>, Set<string>];
  return [...planned.filter(({ id }) => !old.has(id) || current.has(id)), ...now.filter(({ id }) => !old.has(id))];
}

/** The documents of the stages before a run's first, taken from an earlier run; or why they cannot be. */
export function carriedOver(
  flow: State["definition"],
  earlier: State | undefined,
): { events: Event[]; leftOut: string[] } | { lacking: string } {
  const first = STAGES.indexOf(flow.from ?? "brief");
  const past = flow.steps.filter(
    ({ subject, stage }) => subject === "document" && stage && STAGES.indexOf(stage) < first,
  );
  const wanted = past.filter(({ person }) => !person);
  if (wanted.length === 0) return { events: [], leftOut: [] };
  if (earlier?.flow !== "idea") return { lacking: "there is no earlier build to continue" };
  const obstacle = flow.from === "deployment" && whyNotDeployable(flow, earlier);
  if (obstacle) return { lacking: obstacle };
  const events: Event[] = [];
  const leftOut: string[] = [];
  for (const { name } of wanted) {
    const document = earlier.documents.get(name);
    const played = earlier.definition.steps.some((def) => def.name === name);
    if (document && earlier.units.get(name)?.status === "passed")
      events.push({ type: "document.adopted", unit: name, run: earlier.run, document });
    else if (played && !doesNotApply(earlier, stepNamed(earlier.definition, name)))
      return { lacking: `run ${earlier.run} did not finish its ${name} step` };
    else leftOut.push(name);
  }
  for (const { name, person } of past) if (person) events.push({ type: "confirmation.carried", unit: name });
  return { events, leftOut };
}

function whyNotDeployable({ steps, pack }: State["definition"], earlier: State): string | undefined {
  // A run that itself began there stood on merged work, however it ended.
  if (earlier.end?.outcome !== "merged" && earlier.definition.from !== "deployment")
    return `the work of run ${earlier.run} has not been merged`;
  const devops = steps.find(({ name }) => name === "devops");
  if (!devops) return `the ${pack} pack leaves the deployment out`;
  return doesNotApply(earlier, devops) ? `what run ${earlier.run} built is not a server` : undefined;
}

/** The documents that a unit may send back. */
export function revisable(state: State, unit: Pick<Unit, "step">): string[] {
  const route = stepNamed(state.definition, unit.step).onReject.REVISION_NEEDED;
  return [...state.documents.keys()].filter((name) => route?.to === name || route?.or?.includes(name));
}
