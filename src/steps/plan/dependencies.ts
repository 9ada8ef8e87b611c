import { type Dependency, labelOf } from "../../domain/outputs/plan.ts";
import type { State } from "../../pipeline/state.ts";
import { additionOf, usualManifests } from "../../testing/install/additions.ts";
import type { View } from "../../testing/view.ts";

/** The part of gate 1 that keeps a person from approving a dependency that cannot be added. */
export function dependencyFaults(dependencies: Dependency[], { plan }: Pick<State, "plan">, view: View): string[] {
  const earlier = new Set(plan?.newDependencies.map(labelOf));
  const usual = usualManifests(view);
  return dependencies
    .filter((dependency) => !earlier.has(labelOf(dependency)))
    .flatMap((dependency) => {
      // One name is often two unrelated packages in two registries.
      if (!dependency.manifest && usual.length > 1)
        return `${dependency.name} needs a manifest, such as ${usual.join(" or ")}.`;
      const addition = additionOf(view, dependency);
      return "refusal" in addition ? addition.refusal : [];
    });
}
