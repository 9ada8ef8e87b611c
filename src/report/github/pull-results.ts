import { GATES } from "../../domain/gate.ts";
import { Proof } from "../../domain/outputs/proof.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import { plain } from "../../text/escape.ts";
import { type GateResult, MAX_DESCRIPTION, NOT_OURS, type Showing } from "./gate-results.ts";

// What the gates show on a change that no run is judging.

/** One answer, for all nine. */
export type Answer = Omit<GateResult, "gate">;

export type Judgement = { url?: string } & (
  | { kind: "judged"; verdict: Proof["verdict"] }
  | { kind: "not-installed" | "not-started" | "held" | "running" | "broke" | "own-judge" | "bad-settings" }
);

/** The title of the annotation through which the `dg verify` job says what it found. */
export const HANDOVER = "dg verify";

interface Judged {
  head: string;
  base: string;
  refactor: boolean;
}

export function handover(verdict: Proof["verdict"], of: Judged): string {
  return `${verdict}: ${of.head}, as a ${of.refactor ? "refactor" : "change"} to ${of.base}`;
}

export function readHandover(text?: string | null): (Judged & Pick<Proof, "verdict">) | undefined {
  const [, said, head = "", kind, base = ""] = /^(\S+): (\w+), as a (refactor|change) to (\S+)$/.exec(text ?? "") ?? [];
  const verdict = Proof.shape.verdict.safeParse(said).data;
  return verdict && { verdict, head, base, refactor: kind === "refactor" };
}

const APPROVE = "A writer's /dg approve accepts this head";
const BYPASS = "Only the ruleset's bypass accepts this head";
const WORDS: Record<Exclude<Judgement["kind"], "judged"> | Proof["verdict"], [Answer["state"], string, "approvable"?]> =
  {
    proven: ["success", "proven by dg verify"],
    preserved: ["success", "behaviour preserved, by dg verify"],
    failed: ["failure", "dg verify found a failing test"],
    unproven: ["failure", "unproven by dg verify: the tests do not show that it works"],
    "needs-approval": ["failure", "dg verify has findings", "approvable"],
    "own-judge": ["failure", "not checked, as it edits the workflow that checks it", "approvable"],
    "bad-settings": ["error", `not checked, as ${SETTINGS_PATH} is invalid`, "approvable"],
    "not-installed": ["error", "not checked, as the base branch has no dev-genius-verify.yml. Run dg init"],
    broke: ["error", "not checked, as the dg verify job gave no verdict. Re-run it"],
    "not-started": [
      "pending",
      "waiting for dg verify. To start it, resolve any conflict, or close and reopen the pull request",
    ],
    held: ["pending", "waiting for a writer to approve the run of dg verify"],
    running: ["pending", "dg verify is running"],
  };
const WORST_FIRST: Answer["state"][] = ["failure", "error", "pending", "success"];

export const NOT_CHECKED: Answer = { state: "success", description: `${NOT_OURS}not checked` };

export const NOT_YET_CHECKED: Answer = { state: "pending", description: "Not yet checked" };

const keyOf = (judgement: Judgement) => (judgement.kind === "judged" ? judgement.verdict : judgement.kind);

export function isApprovable(judgement: Judgement): boolean {
  return WORDS[keyOf(judgement)][2] === "approvable";
}

/** Without an `approval`, none can be given for the head. */
export function answerOf(judgement: Judgement, approval?: { by: string | null }): Answer {
  const [state, words, approvable] = WORDS[keyOf(judgement)];
  const approver = approval?.by;
  const remedy = approver ? `Accepted by ${approver}` : approval ? APPROVE : BYPASS;
  const said = approvable ? `${words}. ${remedy}` : words;
  return {
    state: approver ? "success" : state,
    description: plain(NOT_OURS + said, MAX_DESCRIPTION),
    url: judgement.url,
  };
}

/** `issue` is given while the run is live. */
export function holdsRunCommits(run: string, issue?: number): Answer {
  const where = issue === undefined ? "here" : `on #${issue}`;
  const description = `Holds commits of Dev-Genius run ${run}, which did not pass this head. To make them yours, comment /dg takeover ${where}`;
  return { state: "failure", description };
}

export function tooManyCommits(limit: number): Answer {
  const description = `Over ${limit} commits ahead of the default branch, too many to search for a run's. A writer's /dg takeover skips the search`;
  return { state: "error", description };
}

/** A result belongs to a commit, so pull requests that share a head share the worst of their answers. */
export function worstOf<Result extends Answer>(answers: Result[]): Result | undefined {
  return WORST_FIRST.flatMap((state) => answers.filter((answer) => answer.state === state))[0];
}

/** `review` is what a `/dg review` of the commit says, which takes the place of the answer at its gate. */
export function answerShowing(sha: string, answer: Answer, review?: GateResult): Showing {
  return { sha, results: () => GATES.map((gate) => (gate === review?.gate ? review : { gate, ...answer })) };
}

/** A merge group gets what its pull request's head has. Nothing judges the merged result, and a run's gates say so. */
export function groupShowing(sha: string, head: Showing): Showing {
  const results = head.results([]).map((result) => {
    const description = plain(`Before the merge: ${result.description}`, MAX_DESCRIPTION);
    return head.run ? { ...result, description } : result;
  });
  return { sha, results: () => results };
}
