import type { Request, Stop } from "../../domain/events.ts";
import type { Duplicate } from "../../domain/material.ts";
import { at, type Requirement } from "../../domain/outputs/plan.ts";
import { attachedTo, type State } from "../../pipeline/state.ts";
import { steeringOf } from "../../pipeline/steering.ts";
import type { Voice } from "../../text/escape.ts";

const MOST_STEERING = 5;

export function noteText({ by, text, outsider }: Request["notes"][number]): string {
  return `${by}${outsider ? ", the author, who has no write access," : ""} adds:\n${text}`;
}

/** What the request points to and the experts did not get, a line for each reason. */
export function omissionLines(state: State, { name, prose }: Voice): string[] {
  const { omissions } = attachedTo(state);
  return [...new Set(omissions.map(({ reason }) => reason))].map((reason) => {
    const sources = omissions.filter((each) => each.reason === reason).map(({ source }) => name(source));
    return `${sources.join(", ")}: ${prose(reason)}.`;
  });
}

export const HAS_DUPLICATES: Stop = {
  cause: "duplicate",
  message: "A pull request seems to do this already, so nothing has been planned or spent.",
  fix: "Retry to go on anyway, or cancel.",
};

export function alreadyInTheCode(requirements: Requirement[]): Stop {
  return {
    cause: "duplicate",
    message: "The code seems to do all of this already, so nothing has been planned.",
    fix: HAS_DUPLICATES.fix,
    detail: requirements.map(({ evidence = {}, text }) => `${at(evidence)}: ${text}`).join("\n"),
  };
}

/** What has become of each revision that came while steps ran. */
export function steeringLines(state: State, { name, prose }: Voice): string[] {
  return steeringOf(state)
    .slice(-MOST_STEERING)
    .map(({ by, text, takenBy }) => {
      const fate = takenBy ? `Taken up in ${name(takenBy)}.` : "The experts get it at their next turn or step.";
      return `Heard from ${prose(by)}: “${prose(text)}” ${takenBy || !state.end ? fate : "Not acted on."}`;
    });
}

/** Only numbers go into it, so it is safe as Markdown, where they become links. */
export function duplicateLine({ pull, state, closes }: Duplicate): string {
  const standing = { open: "is open", draft: "is a draft", merged: "was merged" }[state];
  return `#${pull} ${standing}, and ${closes ? `is meant to close #${closes}` : "has this issue's title"}.`;
}
