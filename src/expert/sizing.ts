import type { Sizing } from "../agent/models.ts";
import { stepOf } from "../pipeline/flows/flows.ts";
import { stakesOf } from "../pipeline/stakes.ts";
import { accepted, type State, type Unit } from "../pipeline/state.ts";
import type { Tier } from "../settings/experts.ts";

/** Where little is at stake. The developer is not among them. */
const ENOUGH: Record<string, Tier> = {
  scan: "cheap",
  plan: "cheap",
  architecture: "cheap",
  qa: "cheap",
  review: "cheap",
  rescan: "cheap",
};

const FEW_REQUIREMENTS = 4;

export function sizingOf(state: State, unit: Unit, isLarge = false): Sizing {
  const { name, uses = name, again } = stepOf(state, unit);
  const stakes = stakesOf(state, unit);
  const hadFault = [...state.units.values()].some(({ rounds }) => rounds.BUG || rounds.FINDING);
  // What comes after the pull request has opened, such as a person's commits, was never sized.
  const isRoutine = stakes === "low" && !isLarge && !hadFault && !again;
  // QA settles a doubt by running something, and the reviewer only by thinking.
  const isDoubted = uses === "review" && accepted(state, "work").some(({ doubts }) => doubts.length > 0);
  // A small change's plan that is involved, or comes back, goes up only one tier.
  const isSmall = stakesOf(state, { tasks: unit.tasks }) === "low" && !isLarge && !again;
  const isInvolved = uses === "plan" && (state.scan?.requirements.length ?? 0) > FEW_REQUIREMENTS;
  const atMost =
    isRoutine && !isDoubted && !isInvolved ? ENOUGH[uses] : isSmall && uses === "plan" ? "standard" : undefined;
  return { atMost, thinksHarder: stakes === "high" };
}
