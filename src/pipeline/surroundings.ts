import type { Event, EventOf } from "../domain/events.ts";
import { changesCode } from "./flows/flows.ts";
import { accepted, pullRequestOf, type State } from "./state.ts";

// What follows for a run from what people do to its issue and its pull requests.

export interface PullStanding {
  state: "open" | "merged" | "closed";
  base: string;
}

export interface Standing {
  issue: "open" | "closed" | "gone";
  /** The run's own pull request, once it has one. */
  pull?: PullStanding;
}

/** Where people talk to the run: its issue or, once that has been transferred or deleted, its pull request. */
export function threadOf(state: State): number | undefined {
  return state.issueGone ? pullRequestOf(state)?.id : state.request.issue?.number;
}

/** The pull request that the run opened or, if it began on one, that one. */
export function pullOf(state: State): number | undefined {
  return pullRequestOf(state)?.id ?? threadOf(state);
}

/** The pull request, if what happened at that event follows from a command there, and so is said there too. */
export function alsoToldOn(state: State, event = Infinity): number | undefined {
  const pull = pullOf(state);
  return state.onPullSince !== undefined && state.onPullSince <= event && pull !== threadOf(state) ? pull : undefined;
}

/** When its first command was written. */
export function startedAt({ commands }: State): number | undefined {
  const [first] = commands.values();
  return first === undefined ? undefined : Date.parse(first);
}

/** GitHub closes an issue only for what is merged into the default branch, so on another the run does. */
export function closesIssue(state: State): boolean {
  if (!state.baseWasChosen || state.end?.outcome !== "merged" || state.issueGone) return false;
  return (
    accepted(state, "coverage")
      .at(-1)
      ?.rows.every(({ status }) => status !== "missing") ?? false
  );
}

/** Whether the run made its pull request, and has not handed it to a person. */
export function ownsPull(state: State | undefined): boolean {
  return state !== undefined && changesCode(state.flow) && !state.adopted && state.end?.outcome !== "taken-over";
}

/** A close can be undone, and the run then goes on from where it was. */
export function isReopenable(state: State): boolean {
  return state.end?.outcome === "closed" && pullRequestOf(state) !== undefined;
}

/** `isLatest` says that no later run has begun on the issue, which has one live run at a time. */
export function followStanding(state: State, standing: Standing, isLatest: boolean): Event[] {
  const events: Event[] = standing.issue === "gone" && !state.issueGone ? [{ type: "issue.gone" }] : [];
  const ending = endingOf(state, standing);
  const reopens = isReopenable(state) && isLatest && ending?.outcome !== "closed";
  if (reopens) events.push({ type: "run.reopened" });
  if (ending && (reopens || !state.end)) events.push({ type: "run.ended", ...ending });
  return events;
}

function endingOf({ base }: State, { issue, pull }: Standing): Omit<EventOf<"run.ended">, "type"> | undefined {
  if (pull?.state === "merged" && pull.base !== base.branch)
    return { outcome: "taken-over", note: `The pull request was merged into ${pull.base}, unjudged there` };
  if (pull && pull.state !== "open") return { outcome: pull.state, note: `The pull request was ${pull.state}` };
  if (issue === "closed") return { outcome: "closed", note: "The issue was closed" };
  return issue === "gone" && !pull ? { outcome: "closed", note: "The issue was transferred or deleted" } : undefined;
}

/**
 * An open pull request that would take the run's work to a branch that it was not judged against. A result belongs to a
 * commit, so any that has the same head would show the run's verdicts.
 */
export function otherBaseOf(
  state: State,
  base: string,
  pulls: { number: number; head: string; base: string }[],
): State["otherBase"] {
  const own = pullRequestOf(state)?.id;
  const stray = pulls.find((pull) => (pull.number === own || pull.head === state.head) && pull.base !== base);
  return stray && { pull: stray.number, branch: stray.base };
}
