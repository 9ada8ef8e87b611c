import type { StepDef } from "../../domain/flow.ts";
import { GATES, type Gate, gateNumber } from "../../domain/gate.ts";
import type { PluginCall } from "../../domain/plugins.ts";
import { OUTLINES, toArchitecture, toDeveloper, toPlan, toQa } from "../../pipeline/flows/built-in.ts";
import { advice, mistake } from "../mistakes.ts";
import type { Layer } from "../packs.ts";
import { shortened } from "../tidy.ts";
import { idOf, type Plugin } from "./plugins.ts";

// What plugins add to a flow.

const toAuthor = { FINDING: toDeveloper, TEST_FINDING: toQa };

/** For each gate, the step that a plugin's gate follows, and who mends what it finds. Nobody can mend the base. */
const PLACES: Record<Gate, { follows: string } & Pick<StepDef, "each" | "subject" | "onReject">> = {
  "0-codebase": { follows: "scan", each: "run", subject: "base", onReject: {} },
  "1-plan": { follows: "plan", each: "run", subject: "plan", onReject: { FINDING: toPlan } },
  "2-architecture": {
    follows: "architecture",
    each: "run",
    subject: "plan",
    onReject: { FINDING: toArchitecture },
  },
  "3-docs": { follows: "docs", each: "run", subject: "plan", onReject: { FINDING: toPlan } },
  "4-tdd": { follows: "develop", each: "batch", subject: "batch", onReject: { FINDING: toDeveloper } },
  "5-verify": { follows: "qa", each: "batch", subject: "batch", onReject: toAuthor },
  "6-review": { follows: "review", each: "batch", subject: "batch", onReject: toAuthor },
  "7-rescan": { follows: "rescan", each: "run", subject: "head", onReject: toAuthor },
  "8-finish": { follows: "finish", each: "run", subject: "head", onReject: toAuthor },
};
const APPROVALS = OUTLINES.idea.steps.filter(({ person }) => person).map(({ name }) => name);

export function expertsOf({ file, manifest }: Plugin): Layer {
  return { without: [], steps: manifest.experts, source: { file, field: "", steps: "experts" } };
}

/** Adds the plugins' gates, then their hooks and reporters. `known` holds the steps of every flow. */
export function withPlugins(given: StepDef[], plugins: Plugin[], known: string[]): StepDef[] {
  const names = [...known];
  let steps = given;
  for (const plugin of plugins) {
    for (const [name, { gate }] of Object.entries(plugin.manifest.gates)) {
      if (names.includes(name) || name === "pull-review")
        throw mistake({ file: plugin.file, field: "gates" }, name, "has the name of another step. Give it its own.");
      names.push(name);
      steps = withGate(steps, plugin, name, gate);
    }
  }
  for (const plugin of plugins) {
    for (const [name, hook] of Object.entries(plugin.manifest.hooks)) {
      for (const when of ["before", "after"] as const) {
        const tests = hook[when].map((typed) =>
          placeOf(typed, names, { file: plugin.file, field: `hooks.${name}.${when}` }),
        );
        steps = attach(steps, when, callOf(plugin, "hook", name), (def) => tests.some((test) => test(def)));
      }
    }
    for (const name of Object.keys(plugin.manifest.reporters))
      steps = attach(steps, "after", callOf(plugin, "reporter", name), (def) => def.name === "finish");
  }
  return steps;
}

function withGate(steps: StepDef[], plugin: Plugin, name: string, typed: string): StepDef[] {
  const source = { file: plugin.file, field: `gates.${name}.gate` };
  const gate = gateNamed(typed);
  if (!gate) throw mistake(source, "", `is ${shortened(typed)}, but must be a gate from 0 to 8.`);
  const { follows, ...place } = PLACES[gate];
  const last = steps.findLast((def) => def.name === follows || (def.plugin && def.gate === gate));
  // Its pass would stand for a gate that nothing else had checked.
  if (!last) throw mistake(source, "", `is ${gateNumber(gate)}, which the pack leaves out. Choose another.`);
  const call = callOf(plugin, "gate", name);
  const added: StepDef = { name, uses: "plugin", needs: [last.name], gate, ...place, stage: last.stage, plugin: call };
  return steps.flatMap((def) =>
    def === last ? [def, added] : { ...def, needs: def.needs.map((need) => (need === last.name ? name : need)) },
  );
}

/** Which steps a hook's `before` or `after` means. */
function placeOf(typed: string, names: string[], source: Layer["source"]): (def: StepDef) => boolean {
  const name = idOf(typed);
  const gate = gateNamed(name);
  if (APPROVALS.includes(name)) throw mistake(source, "", `names ${name}, which a person does, and no job runs.`);
  if (names.includes(name)) return (def) => def.name === name;
  if (gate) return (def) => def.gate === gate && !def.plugin;
  const hint = advice(name, [...names.filter((each) => !APPROVALS.includes(each)), "gate 0 to gate 8"]);
  throw mistake(source, "", `names ${shortened(typed)}, which is not a step or a gate. ${hint}`);
}

/** `5`, `gate 5`, `5-verify` or `dg/5-verify` */
function gateNamed(typed: string): Gate | undefined {
  const name = idOf(typed).replace(/^(gate[ -]*|dg\/)/, "");
  return GATES.find((gate, number) => name === gate || name === `${number}`);
}

function attach(
  steps: StepDef[],
  when: "before" | "after",
  call: PluginCall,
  at: (def: StepDef) => boolean,
): StepDef[] {
  return steps.map((def) => (at(def) ? { ...def, [when]: [...(def[when] ?? []), call] } : def));
}

function callOf({ id, hash }: Plugin, kind: PluginCall["kind"], name: string): PluginCall {
  return { plugin: id, kind, name, hash };
}
