import type { BuildOptions, Flow, StepDef } from "../domain/flow.ts";
import { EXPERTS } from "../domain/gate.ts";
import { asCodeAlone, type FlowName, OUTLINES, step } from "../pipeline/flows/built-in.ts";
import { before, inOrder, without } from "../pipeline/flows/reshape.ts";
import { forPullRequest } from "../pipeline/flows/revision.ts";
import { advice, mistake, NEW_NAME } from "./mistakes.ts";
import { BUILT_IN_PACKS, type Layer, type Pack, type PackStep } from "./packs.ts";
import type { Plugin } from "./plugins/plugins.ts";
import { expertsOf, withPlugins } from "./plugins/steps.ts";
import { SETTINGS_PATH, type Settings } from "./schema.ts";

/** Every other step makes something that a later one needs, or is gate 2 or 5. */
const OPTIONAL = ["brief", "ui", "tech-review", "docs", "review", "final-review", "rescan", "devops"];
const GOES_WITH: Record<string, string> = { brief: "confirm-brief", review: "final-review" };
const CODE_ALONE = ["docs", "rescan"];
const BEFORE_THE_PLAN = ["document", "base"];
const CONFIRMATIONS = ["confirm-brief", "confirm-prd", "confirm-design"];
const BUILT_IN_STEPS = OUTLINES.idea.steps.map(({ name }) => name);

type Packs = Map<string, Pack & Layer>;

export interface Choice {
  name: FlowName;
  settings: Settings;
  /** The pack that the repository looks like. */
  detected?: string;
  options?: BuildOptions;
  /** Those that are switched on. */
  plugins?: Plugin[];
}

/** The flow that a run will play. A mistake in a pack or a plugin is refused here, before anything is spent. */
export function composeFlow({ name, settings, detected = "default", options = {}, plugins = [] }: Choice): Flow {
  const outline = OUTLINES[name];
  const packs = packsOf(settings, plugins);
  // What a build makes may need no framework, and the next build on it must be measured just the same.
  const usual = name === "idea" && detected === "default" ? "web-app" : detected;
  const pack = settings.pack ?? usual;
  const layers = [...plugins.map(expertsOf), ...layersOf(pack, packs, { file: SETTINGS_PATH, field: "pack" })];
  const asked = [...packs.values()].filter(({ roles }) => roles && roles === options.roles);
  const applied = [...layers.filter(({ roles }) => !roles || roles === (options.roles ?? roles)), ...asked];
  const checks = applied.findLast((layer) => layer.checks)?.checks ?? [];
  if (!outline.reviseAt) return { ...outline, pack, checks: [] };

  const known = [...BUILT_IN_STEPS, ...applied.flatMap(({ steps }) => Object.keys(steps))];
  // Every step is there before any is put in order, so that a layer may name those of a later one.
  const all = applied.reduce(withSteps, outline.steps);
  const shaped = applied.reduce((steps, layer) => withOrder(steps, layer, known), all);
  const out = [...applied.flatMap((layer) => layer.without), ...(name === "idea" ? trimmedBy(options) : [])];
  const flow = {
    pack,
    steps: withPlugins(without(shaped, [...out, ...out.flatMap((gone) => GOES_WITH[gone] ?? [])]), plugins, known),
    reviseAt: outline.reviseAt,
    checks: options.skipUi ? checks.filter((check) => check !== "lighthouse") : checks,
    unattended: options.quick || options.hitlLevel === "off" || undefined,
    from: options.continueFrom,
    options: name === "idea" ? options : undefined,
  };
  return name === "revision" ? forPullRequest(flow) : flow;
}

function trimmedBy({ skipUi, skipDeploy, quick, hitlLevel }: BuildOptions): string[] {
  return [
    ...(skipUi ? ["ui"] : []),
    ...(skipDeploy ? ["devops"] : []),
    ...(quick ? ["brief"] : []),
    ...(quick || hitlLevel === "off" ? CONFIRMATIONS : hitlLevel === "interactive" ? [] : ["confirm-prd"]),
  ];
}

/** Every pack that can be chosen. */
function packsOf(settings: Settings, plugins: Plugin[]): Packs {
  const packs: Packs = new Map();
  const owners = [
    { file: SETTINGS_PATH, own: BUILT_IN_PACKS },
    { file: SETTINGS_PATH, own: settings.packs },
    ...plugins.map(({ file, manifest }) => ({ file, own: manifest.packs })),
  ];
  for (const { file, own } of owners) {
    for (const [name, pack] of Object.entries(own)) {
      const source = { file, field: `packs.${name}` };
      const taken = packs.get(name)?.source.file;
      const other = Object.hasOwn(BUILT_IN_PACKS, name) ? "a built-in pack" : `a pack in ${taken}`;
      if (taken) throw mistake(source, "", `has the name of ${other}. Give it another, with extends: ${name}.`);
      packs.set(name, { ...pack, source });
    }
  }
  return packs;
}

/** The pack, after those that it extends. */
function layersOf(name: string, packs: Packs, namedAt: Layer["source"], chain: string[] = []): Layer[] {
  const pack = packs.get(name);
  if (!pack) throw mistake(namedAt, "", `is ${name}, which is not a pack. ${advice(name, [...packs.keys()])}`);
  if (chain.includes(name)) throw mistake(namedAt, "", `makes a cycle: ${[...chain, name].join(" extends ")}.`);
  const parent = { ...pack.source, field: `${pack.source.field}.extends` };
  return [...(name === "default" ? [] : layersOf(pack.extends, packs, parent, [...chain, name])), pack];
}

function withSteps(given: StepDef[], { steps, source }: Layer): StepDef[] {
  return Object.entries(steps).reduce((all, [name, change]) => withStep(all, name, change, source), given);
}

function fieldOf({ steps = "steps" }: Layer["source"], name: string): string {
  return `${steps}.${name}`;
}

/** `known` holds the steps of every flow, since one pack serves them all. */
function withOrder(given: StepDef[], layer: Layer, known: string[]): StepDef[] {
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
  const present = (name: string): boolean => steps.some((def) => def.name === name);
  for (const [name, { needs, before: later, prompt }] of entries.filter(([name]) => present(name))) {
    const field = fieldOf(source, name);
    mustKnow(`${field}.needs`, needs);
    mustKnow(`${field}.before`, later);
    const late = prompt && steps.find((def) => needs.includes(def.name) && !BEFORE_THE_PLAN.includes(def.subject));
    if (late)
      throw mistake(source, `${field}.needs`, `puts it after ${late.name}, but a document comes before the plan.`);
    steps = needs.filter(present).reduce((all, need) => before(all, need, [name]), steps);
    // A plan rests on every document, so one that came later would undo its approval.
    steps = before(steps, name, prompt ? [...later, "plan"] : later);
    const ordered = inOrder(steps);
    if ("cycle" in ordered) throw mistake(source, field, `makes a cycle: ${ordered.cycle.join(" needs ")}.`);
    steps = ordered.steps;
    if ([name, ...needs, ...later].includes("sync"))
      throw mistake(source, field, "names sync, which runs outside the order of the other steps.");
  }
  return steps;
}

function withStep(steps: StepDef[], name: string, { expert, prompt }: PackStep, source: Layer["source"]): StepDef[] {
  const field = fieldOf(source, name);
  const existing = steps.find((def) => def.name === name);
  if (prompt) {
    if (existing?.prompt) throw mistake(source, field, "has the name of another step. Give it its own.");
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
  // An expert whom a pack names is asked about every change.
  const { signsOff, ...asked } = existing;
  return steps.map((def) => (def !== existing ? def : expert === "none" ? asCodeAlone(def) : { ...asked, expert }));
}
