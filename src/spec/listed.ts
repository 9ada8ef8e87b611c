import type { Spec, SpecRequirement } from "./spec.ts";

/** The spec's own requirements, each with an id that no other has. A repeated id gains its number of occurrence. */
export function listedIn({ requirements }: Spec): SpecRequirement[] {
  const seen = new Map<string, number>();
  return requirements.map((requirement) => {
    const occurrence = (seen.get(requirement.id) ?? 0) + 1;
    seen.set(requirement.id, occurrence);
    return occurrence > 1 ? { ...requirement, id: `${requirement.id}~${occurrence}` } : requirement;
  });
}
