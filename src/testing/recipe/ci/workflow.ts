import { load, YAMLException } from "js-yaml";
import { z } from "zod";
import { orElse } from "../../../domain/errors/or-else.ts";

const Text = z.union([z.string(), z.number(), z.boolean()]).transform(String);
const Optional = Text.optional().catch(undefined);
const Texts = z.record(z.string(), Text.catch("")).catch({});
const Defaults = z.object({ run: Texts }).catch({ run: {} });
const Inputs = z.record(z.string(), z.object({ default: z.unknown().optional() }).catch({})).catch({});

const Step = z.object({
  id: Optional,
  name: Optional,
  if: Optional,
  run: Optional,
  uses: Optional,
  shell: Optional,
  with: Texts,
  env: Texts,
  "working-directory": Optional,
  "continue-on-error": Optional,
});
export type Step = z.infer<typeof Step>;

const Container = z.preprocess(
  (value) => (typeof value === "string" ? { image: value } : value),
  z.object({ image: z.string(), env: Texts, ports: z.array(Text).catch([]) }),
);

const Job = z.object({
  name: Optional,
  if: Optional,
  needs: z.union([z.string(), z.array(z.string())]).catch([]),
  "runs-on": z.unknown().optional(),
  "continue-on-error": Optional,
  strategy: z.object({ matrix: z.unknown().optional() }).catch({}),
  container: Container.optional().catch(undefined),
  services: z.record(z.string(), Container).catch({}),
  env: Texts,
  defaults: Defaults,
  steps: z.array(Step).catch([]),
  uses: Optional,
  with: z.record(z.string(), z.unknown()).catch({}),
});
export type Job = z.infer<typeof Job>;

const Filters = z.record(z.string(), z.unknown()).catch({});
const Triggers = z.preprocess(
  (on) =>
    typeof on === "string" || Array.isArray(on) ? Object.fromEntries([on].flat().map((name) => [name, {}])) : on,
  z.record(z.string(), Filters),
);

const Workflow = z.object({
  name: Optional,
  on: Triggers,
  env: Texts,
  defaults: Defaults,
  jobs: z.record(z.string(), Job),
});
export type Workflow = z.infer<typeof Workflow>;

const Action = z.object({ inputs: Inputs, runs: z.object({ steps: z.array(Step) }) });

/** GitHub takes a list in brackets whose lines are indented less than YAML asks. */
function loadLeniently(text: string, tries = 200): unknown {
  try {
    return load(text);
  } catch (error) {
    if (!(error instanceof YAMLException) || error.reason !== "deficient indentation" || tries === 0) throw error;
    const lines = text
      .split("\n")
      .map((line, index) => (index === error.mark?.line ? `${" ".repeat(20)}${line}` : line));
    return loadLeniently(lines.join("\n"), tries - 1);
  }
}

/** Undefined for a file that is broken, which GitHub would not run either. */
export const parseWorkflow = (text = ""): Workflow | undefined =>
  orElse(() => Workflow.parse(loadLeniently(text)), undefined);

/** Undefined unless it is a composite action. */
export const parseAction = (text = ""): z.infer<typeof Action> | undefined =>
  orElse(() => Action.parse(loadLeniently(text)), undefined);

/** The inputs of an action or a called workflow, as they are when none is given. */
export function defaultInputs(inputs: unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(Inputs.parse(inputs)).map(([name, input]) => [name, input.default ?? ""]));
}

/** Whether an ordinary change starts it by this event, and not only a label, a closing or a tag. */
export function listensTo({ on }: Workflow, event: string): boolean {
  const filters = on[event];
  if (!filters) return false;
  const types = [filters.types ?? "opened"].flat();
  const isForTags = filters.tags && !filters.branches && !filters["branches-ignore"];
  return !isForTags && types.some((type) => /^(opened|synchronize|checks_requested)$/.test(`${type}`));
}
