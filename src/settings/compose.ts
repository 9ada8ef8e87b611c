import { type BuildOptions, type Flow, STAGES, type StepDef } from "../domain/flow.ts";
import { EXPERTS } from "../domain/gate.ts";
import { Problem } from "../domain/problem.ts";
import { asCodeAlone, type FlowName, OUTLINES, step } from "../pipeline/built-in-flows.ts";
import { before, inOrder, upstreamOf, without } from "../pipeline/reshape.ts";
import { BUILT_IN_PACKS, type Layer, type PackStep } from "./packs.ts";
import { SETTINGS_PATH, type Settings } from "./schema.ts";
import { nearest } from "./tidy.ts";

/** Every other step makes something that a later one needs, or is gate 2 or 5. */
const OPTIONAL = ["brief", "ui", "tech-review", "docs", "review", "final-review", "rescan", "devops"];
const GOES_WITH: Record<string, string> = { brief: "confirm-brief", review: "final-review" };
const CODE_ALONE = ["docs", "rescan"];
const CONFIRMATIONS = ["confirm-brief", "confirm-prd", "confirm-design"];
const BUILT_IN_STEPS = OUTLINES.idea.steps.map(({ name }) => name);
const NEW_NAME = /^[a-z][a-z0-9-]{0,39}$/;

export interface Choice {
  name: FlowName;
  settings: Settings;
  /** The pack that the repository looks like. Undefined if it holds no project yet. */
  detected?: string;
  options?: BuildOptions;
}

/** The flow that a run will play. A mistake in a pack is refused here, before anything is spent. */
export function composeFlow({ name, settings, detected, options = {} }: Choice): Flow {
  const outline = OUTLINES[name];
  const named = [...Object.keys(settings.packs), ...Object.keys(BUILT_IN_PACKS)].find(
    (known) => known.toLowerCase() === settings.pack?.normalize("NFKC").toLowerCase(),
  );
  const pack = named ?? settings.pack ?? detected ?? (name === "idea" ? "web-app" : "default");
  const layers = layersOf(pack, settings, { file: SETTINGS_PATH, field: "pack" });
  if (options.roles === "core") layers.push(...layersOf("core", settings, { file: "", field: "" }).slice(1));
  const applied = options.roles === "full" ? layers.filter(({ source }) => source.field !== "packs.core") : layers;
  const checks = applied.findLast((layer) => layer.checks)?.checks ?? [];
  if (!outline.reviseAt) return { ...outline, pack, checks: [] };

  const known = [...BUILT_IN_STEPS, ...applied.flatMap(({ steps }) => Object.keys(steps))];
  const shaped = applied.reduce((steps, layer) => withLayer(steps, layer, known), outline.steps);
  const out = [...applied.flatMap((layer) => layer.without), ...(name === "idea" ? trimmedBy(options) : [])];
  return {
    pack,
    steps: without(shaped, [...out, ...out.flatMap((gone) => GOES_WITH[gone] ?? [])]),
    reviseAt: outline.reviseAt,
    checks: options.skipUi ? checks.filter((check) => check !== "lighthouse") : checks,
    unattended: options.quick || options.hitlLevel === "off" || undefined,
    from: options.continueFrom,
  };
}

function trimmedBy({ skipUi, skipDeploy, quick, hitlLevel, continueFrom = "brief" }: BuildOptions): string[] {
  // The command itself is a person's word for the documents that it carries over.
  const passed = OUTLINES.idea.steps.filter(
    ({ person, subject, stage = "brief" }) =>
      person && subject === "document" && STAGES.indexOf(stage) < STAGES.indexOf(continueFrom),
  );
  return [
    ...(skipUi ? ["ui"] : []),
    ...(skipDeploy ? ["devops"] : []),
    ...(quick ? ["brief"] : []),
    ...(quick || hitlLevel === "off" ? CONFIRMATIONS : hitlLevel === "interactive" ? [] : ["confirm-prd"]),
    ...passed.map(({ name }) => name),
  ];
}

/** The pack, after those that it extends. */
function layersOf(name: string, settings: Settings, namedAt: Layer["source"], chain: string[] = []): Layer[] {
  const packs = new Map(Object.entries({ ...settings.packs, ...BUILT_IN_PACKS }));
  const pack = packs.get(name);
  const source = { file: SETTINGS_PATH, field: `packs.${name}` };
  if (!pack) throw mistake(namedAt, "", `is ${name}, which is not a pack. ${advice(name, [...packs.keys()])}`);
  if (Object.hasOwn(settings.packs, name) && Object.hasOwn(BUILT_IN_PACKS, name))
    throw mistake(source, "", `has the name of a built-in pack. Give it another, with extends: ${name}.`);
  if (chain.includes(name)) throw mistake(namedAt, "", `makes a cycle: ${[...chain, name].join(" extends ")}.`);
  const parent = { ...source, field: `${source.field}.extends` };
  return [
    ...(name === "default" ? [] : layersOf(pack.extends, settings, parent, [...chain, name])),
    { ...pack, source },
  ];
}

/** `known` holds the steps of every flow, since one pack serves them all. */
function withLayer(given: StepDef[], layer: Layer, known: string[]): StepDef[] {
  const { source } = layer;
  const mustKnow = (field: string, names: string[]): void => {
    const unknown = names.find((name) => !known.includes(name));
    if (unknown) throw mistake(source, field, `names ${unknown}, which is not a step. ${advice(unknown, known)}`);
  };
  mustKnow("without", layer.without);
  const needed = layer.without.find((name) => BUILT_IN_STEPS.includes(name) && !OPTIONAL.includes(name));
  if (needed) {
    const gate = { architecture: "gate 2", qa: "gate 5" }[needed];
    const why = gate ? `which is ${gate}, and no flow that changes code is without it` : "which later steps need";
    throw mistake(source, "without", `names ${needed}, ${why}. These can be left out: ${OPTIONAL.join(", ")}.`);
  }

  let steps = given;
  const entries = Object.entries(layer.steps);
  for (const [name, change] of entries) steps = withStep(steps, name, change, source);
  const present = (name: string): boolean => steps.some((def) => def.name === name);
  for (const [name, { needs, before: later, prompt }] of entries.filter(([name]) => present(name))) {
    mustKnow(`steps.${name}.needs`, needs);
    mustKnow(`steps.${name}.before`, later);
    const waiting = later.filter(present);
    steps = needs.filter(present).reduce((all, need) => before(all, need, [name]), steps);
    // A document is written for the plan, unless the pack says otherwise.
    steps = before(steps, name, prompt && waiting.length === 0 ? ["plan"] : waiting);
    const ordered = inOrder(steps);
    if ("cycle" in ordered) throw mistake(source, `steps.${name}`, `makes a cycle: ${ordered.cycle.join(" needs ")}.`);
    steps = ordered.steps;
    const late = prompt && upstreamOf(steps, name).find(({ subject }) => subject !== "document" && subject !== "base");
    if (late)
      throw mistake(source, `steps.${name}.needs`, `puts it after ${late.name}, but a document comes before the plan.`);
    if ([name, ...needs, ...later].includes("sync"))
      throw mistake(source, `steps.${name}`, "names sync, which runs outside the order of the other steps.");
  }
  return steps;
}

function withStep(steps: StepDef[], name: string, { expert, prompt }: PackStep, source: Layer["source"]): StepDef[] {
  const field = `steps.${name}`;
  const existing = steps.find((def) => def.name === name);
  if (prompt) {
    if (existing || BUILT_IN_STEPS.includes(name))
      throw mistake(source, `${field}.prompt`, "is for a new step. dg templates copies a built-in step's prompt.");
    if (![name, expert ?? name].every((word) => NEW_NAME.test(word)) || expert === "none")
      throw mistake(source, field, "needs a name and an expert in lower-case letters, digits and dashes.");
    return [
      ...steps,
      step(name, { uses: "note", needs: [], each: "run", expert: expert ?? name, subject: "document", prompt }),
    ];
  }
  if (!existing && !BUILT_IN_STEPS.includes(name))
    throw mistake(source, field, `is not a step, and has no prompt to make it one. ${advice(name, BUILT_IN_STEPS)}`);
  // Where a flow does a step with no model, as the bug flow does, a pack's choice of expert is for the other flows.
  if (!existing?.expert || !expert) return steps;
  if (expert === "none" && !CODE_ALONE.includes(name))
    throw mistake(source, `${field}.expert`, `is none, but only ${CODE_ALONE.join(" and ")} can run as code alone.`);
  if (expert !== "none" && !EXPERTS.some((known) => known === expert))
    throw mistake(source, `${field}.expert`, `is ${expert}, which is not an expert. ${advice(expert, [...EXPERTS])}`);
  return steps.map((def) => (def !== existing ? def : expert === "none" ? asCodeAlone(def) : { ...def, expert }));
}

function advice(typed: string, names: string[]): string {
  const meant = nearest(typed, names);
  return meant ? `Did you mean ${meant}?` : `There are: ${[...new Set(names)].join(", ")}.`;
}

function mistake({ file, field }: Layer["source"], part: string, message: string): Problem {
  return new Problem(
    "settings",
    `${file}: ${[field, part].filter(Boolean).join(".")} ${message}`,
    "Correct the file. Nothing was spent.",
  );
}
