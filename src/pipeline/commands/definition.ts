import type { Event, Stop } from "../../domain/events.ts";
import type { Feedback } from "../../domain/feedback.ts";
import type { ShownServer } from "../../domain/mcp.ts";
import type { FlowName } from "../flows/built-in.ts";
import type { State } from "../state.ts";
import type { Line } from "./arguments.ts";
import type { Option } from "./options.ts";

/** All that is known of one command. `Args` is what its arguments are read into. */
export interface Definition<Args = object> {
  /** The arguments, as help shows them. */
  syntax?: string;
  help: string;
  options?: Option[];
  /** Gives it with no arguments. In lower case, starting `dg:`, and named in `workflows/dev-genius.yml` too. */
  label?: { name: string; description: string };
  /** A string is a reply in Markdown that says what would work. Without this, the command takes no arguments. */
  read?(line: Line): Args | string;
  /** The author may give it without write access, while a question is open. */
  openToAuthor?: true;
  /** It applies to a review too. With `first`, a review that waits gets it before the pull request's own run. */
  onReview?: true | "first";
  /** On a pull request with no live run, the required checks are worked out again, and are the reply. */
  rechecksPull?: true;
  /** The flow that it starts where no run is live. Its `text` joins the request, unless `opening` records it. */
  flow?: FlowName;
  /** On a pull request that no run owns, it starts the revision flow instead. */
  adoptsPull?: true;
  /** It does not apply to such a revision, whose branch and whose aim are a person's. */
  notOnAdopted?: true;
  waitsForApproval?: true;
  opening?(args: Args, by: string): Event[];
  /** What is done first. `spec` is for a command that lets work go on, which must not follow an outdated plan. */
  before?: ("spec" | "feedback" | "settings" | "merge")[];
  /** Its effect on a live run. A command with neither this nor a flow only looks, also at a run that has ended. */
  apply?(state: State, args: Args, given: Given & Context): Event[] | Refusal;
  /** What it allows, for checking the log's word against the comment. */
  grants?(args: Args): Grants;
  /** An answer that needs no run. */
  reply?(args: Args, commands: Record<string, Definition>): string;
  /** It needs no run, and lists the lessons once those with these ids are deleted. */
  forgets?(args: Args): string[];
  showsStatus?: true;
  /** How `dg` differs. By default it reads the arguments as a comment does, applies the command and runs what is due. */
  cli?: Cli;
}

interface Cli {
  omitted?: true;
  help?: string;
  /** Its syntax for commander, and its description. */
  argument?: [string, string?];
  /** The argument is its `text` as typed, or a number above 0 for the field so named. */
  verbatim?: true;
  number?: string;
  /** It goes to the latest run while that is live, where another would start a new one. */
  joinsLiveRun?: true;
  runsNoStep?: true;
  /** It stands for this choice of `dg finish`. */
  ending?: "merge" | "discard";
}

export interface Given {
  /** The comment or event it came from, so that a second delivery does nothing. */
  id: string;
  by: string;
  /** Where people can read it. */
  url?: string;
  /** When it was written, as an ISO time. */
  at: string;
  /** Where it was given on GitHub. */
  on?: "issue" | "pull";
}

/** How commands are typed where the reply is read. */
export type Prefix = "/dg" | "dg";

/** What a door knows: the open `feedback`, and from the `settings` whichever of the other two has stopped the run. */
export interface Context {
  prefix?: Prefix;
  feedback?: Omit<Feedback, "id">[];
  minuteCap?: number;
  servers?: ShownServer[];
}

export type Grants = Partial<{ approval: number; consent: boolean; deferral: string; waiver: string; takeover: true }>;

/** `report/` words those that are not one command's own, and adds what would work to any that is not `complete`. */
export type Refusal =
  | { refusal: "ended" | "already-running" | "only-a-review" | "not-ours" | "no-question" | "no-work" | "other-base" }
  | { refusal: string; text: string; complete?: true };

/** Ends a stop that the command has dealt with: one of that cause, or any if none is named. A pause holds. */
export function endStop(state: State, by: string, cause?: Stop["cause"]): Event[] {
  return isStopped(state, cause) ? [{ type: "run.resumed", by, keepsPause: true }] : [];
}

export function isStopped({ wait }: State, cause?: Stop["cause"]): boolean {
  return wait?.kind === "stop" && (!cause || wait.cause === cause);
}

/** GitHub dates a comment to the second, so the same second does not count as before. */
export function writtenBefore(written: string, moment: string): boolean {
  return Math.floor(Date.parse(written) / 1000) < Math.floor(Date.parse(moment) / 1000);
}
