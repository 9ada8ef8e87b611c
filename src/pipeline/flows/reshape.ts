import type { Route, StepDef } from "../../domain/flow.ts";

// What packs, options and plugins do to a flow's steps.

/** Takes steps out. Whatever needed one needs what it needed, and nothing goes back to it. */
export function without(steps: StepDef[], names: string[]): StepDef[] {
  const gone = new Map(steps.filter(({ name }) => names.includes(name)).map(({ name, needs }) => [name, needs]));
  const bridged = (need: string): string[] => gone.get(need)?.flatMap(bridged) ?? [need];
  const rerouted = ({ to, or = [], limit }: Route): Route | undefined => {
    const [first, ...others] = [to, ...or].filter((name) => !gone.has(name));
    return first ? { to: first, ...(others.length > 0 && { or: others }), limit } : undefined;
  };
  return steps
    .filter(({ name }) => !gone.has(name))
    .map((def) => ({
      ...def,
      needs: [...new Set(def.needs.flatMap(bridged))],
      onReject: Object.fromEntries(
        Object.entries(def.onReject)
          .map(([signal, route]) => [signal, rerouted(route)])
          .filter(([, route]) => route),
      ),
    }));
}

/** Makes each of the `later` steps wait for `name` too. */
export function before(steps: StepDef[], name: string, later: string[]): StepDef[] {
  return steps.map((def) => (later.includes(def.name) ? { ...def, needs: [...new Set([...def.needs, name])] } : def));
}

/** Each step after those that it needs, and otherwise as given. `cycle` is a way from a step back to itself, if there is one. */
export function inOrder(steps: StepDef[]): { steps: StepDef[] } | { cycle: string[] } {
  const placed = new Map<string, StepDef>();
  const waiting = new Map(steps.map((def) => [def.name, def]));
  for (;;) {
    const next = [...waiting.values()].find(({ needs }) => needs.every((need) => !waiting.has(need)));
    if (!next) break;
    placed.set(next.name, next);
    waiting.delete(next.name);
  }
  const path: string[] = [];
  for (let [name] = waiting.keys(); name; name = waiting.get(name)?.needs.find((need) => waiting.has(need))) {
    if (path.includes(name)) return { cycle: [...path.slice(path.indexOf(name)), name] };
    path.push(name);
  }
  return { steps: [...placed.values()] };
}

/** The steps that `name` needs, directly or not. `steps` are in order. */
export function upstreamOf(steps: StepDef[], name: string): StepDef[] {
  const reached = new Set([name]);
  for (const def of steps.toReversed()) if (reached.has(def.name)) for (const need of def.needs) reached.add(need);
  return steps.filter((def) => def.name !== name && reached.has(def.name));
}
