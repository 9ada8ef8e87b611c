import type { State } from "../../pipeline/state.ts";
import { nextMoves, toApprove } from "../sections/summary.ts";

export interface Button {
  identifier: "approve" | "retry";
  /** GitHub takes 20 characters here, and 40 in the description. */
  label: string;
  description: string;
}

/** The button that would end the run's wait, if one would. */
export function buttonFor(state: State): Button | undefined {
  const commands = nextMoves(state).map(([name]) => name);
  if (commands.includes("approve")) {
    const description =
      state.wait?.kind === "documents"
        ? "Go on with the documents as shown"
        : `Build ${toApprove(state).name} as shown`;
    return { identifier: "approve", label: "Approve", description };
  }
  return commands.includes("retry")
    ? { identifier: "retry", label: "Retry", description: "Carry on from where the run stopped" }
    : undefined;
}

/** The key under which the log holds the check run that carries the button. */
export function buttonKey({ wait }: State): string {
  return `button-${wait?.id}`;
}
