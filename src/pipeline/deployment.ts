import type { Deployment } from "../domain/deployment.ts";
import type { EventOf, Stamp } from "../domain/events.ts";
import type { State } from "./state.ts";

export const DEPLOYMENT_POST = "deployment";

/** The change is merged on GitHub, its flow deploys, and the issue has yet to hear how that went. */
export function owesDeployment(state: State): boolean {
  const { end, publisher, posts } = state;
  if (end?.outcome !== "merged" || publisher === "cli" || posts.get(DEPLOYMENT_POST)?.made) return false;
  return state.definition.steps.some(({ name }) => name === "devops");
}

/** What an event adds to the deployment. */
export function newsOf(
  entry: EventOf<"deployment.claimed" | "deployment.started" | "deployment.ended"> & Stamp,
): Deployment {
  if (entry.type === "deployment.claimed") return { claim: entry };
  return entry.type === "deployment.started" ? { run: entry } : { end: entry };
}
