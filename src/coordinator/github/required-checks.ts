import { type Board, listRuns, loadBoard } from "../../blackboard/board.ts";
import { unlessProblem } from "../../domain/errors/problem.ts";
import { GATES } from "../../domain/gate.ts";
import { ancestryOf, listOpenPulls, MOST_COMMITS, type OpenPull, recentHeads } from "../../github/checks/open-pulls.ts";
import { approverSince, isTakenOver } from "../../github/checks/pull-check.ts";
import type { PullEvent } from "../../github/checks/pull-event.ts";
import { hasGateChecks, statusWriter } from "../../github/checks/statuses.ts";
import { arrivalOfHead, readVerifyJob } from "../../github/checks/verify-job.ts";
import { isSameBranch } from "../../github/read/branches.ts";
import { isSameChange } from "../../github/write/review.ts";
import { changesCode } from "../../pipeline/flows/flows.ts";
import { gateRows } from "../../pipeline/gates.ts";
import { hashOf } from "../../pipeline/hash.ts";
import { workBranch } from "../../pipeline/state.ts";
import { otherBaseOf } from "../../pipeline/surroundings.ts";
import { type GateResult, isForeign, runShowing, type Showing } from "../../report/github/gate-results.ts";
import { Links } from "../../report/github/links.ts";
import {
  type Answer,
  answerOf,
  answerShowing,
  groupShowing,
  holdsRunCommits,
  isApprovable,
  type Judgement,
  NOT_CHECKED,
  NOT_YET_CHECKED,
  tooManyCommits,
  worstOf,
} from "../../report/github/pull-results.ts";
import type { GitHubHost } from "./host.ts";
import { claimsOn } from "./lineage.ts";
import { baseBranchNow } from "./observe.ts";

// A ruleset asks every pull request for the nine gates, whoever wrote it. This answers for those that no run is judging,
// and puts back what a run's log says where something else has been posted.

export type ChecksHost = Pick<
  GitHubHost,
  "github" | "defaultBranch" | "publisher" | "remote" | "settings" | "showGates"
>;

/** Nine writes each, from the hourly allowance that the runs need too. */
const MOST_MISSED = 10;
const MOST_ROUNDS = 3;

export async function handlePullEvent(host: GitHubHost, event: PullEvent): Promise<void> {
  const pulls = await listOpenPulls(host.github);
  if (event.about === "group") return checkGroup(host, pulls, event);
  const sha = event.about === "head" ? event.sha : undefined;
  if (sha) await checkHead(host, sha, pulls);
  await checkMissed(
    host,
    pulls.filter(({ head }) => head !== sha),
  );
}

/** Answers for the heads and bases that no event announced, as when they conflict. The App is told of those too. */
export async function checkMissed(host: GitHubHost, known?: OpenPull[]): Promise<void> {
  if (host.publisher === "app") return;
  const pulls = known ?? (await listOpenPulls(host.github));
  const due = [...pulls.filter((pull) => pull.passPredatesBase), ...pulls.filter((pull) => !pull.answered)];
  const heads = new Set(due.map(({ head }) => head));
  for (const sha of [...heads].reverse().slice(0, MOST_MISSED)) {
    if (await hasGateChecks(host.github, sha)) return;
    await checkHead(host, sha, pulls);
  }
}

/** Brings the pull requests that changed last up to date, in case the App stopped with one of them still to do. */
export async function checkRecent(host: ChecksHost): Promise<void> {
  const heads = await recentHeads(host.github, MOST_MISSED);
  const pulls = heads.size > 0 ? await listOpenPulls(host.github) : [];
  for (const sha of heads) await checkHead(host, sha, pulls);
}

/** Gives every open pull request its results, as when the gates are first required. Returns how many are open. */
export async function checkOpenPulls(host: ChecksHost): Promise<number> {
  const pulls = await listOpenPulls(host.github);
  for (const sha of new Set(pulls.map(({ head }) => head))) await checkHead(host, sha, pulls);
  return pulls.length;
}

/** Brings one pull request's results up to date, and returns the last gate's. Nothing if it is closed, or a live run's. */
export async function checkNumber(host: ChecksHost, number: number): Promise<Answer | undefined> {
  const pulls = await listOpenPulls(host.github);
  const pull = pulls.find((each) => each.number === number);
  return pull && checkHead(host, pull.head, pulls);
}

export async function checkHead(host: ChecksHost, sha: string, known?: OpenPull[]): Promise<Answer | undefined> {
  const pulls = known ?? (await listOpenPulls(host.github));
  let written: string | undefined;
  for (let round = 1; ; round++) {
    const showing = await showingFor(host, sha, pulls);
    const live = showing?.run?.end ? undefined : showing?.run;
    if (!showing || (live && live.publisher !== host.publisher)) return undefined;
    const results = showing.results([]);
    const print = hashOf(results.map(({ state, description }) => [state, description]));
    const isNews = print !== written;
    if (isNews) await (live ? host.showGates(showing) : write(host, showing));
    written = print;
    // A verdict or a push that came meanwhile may just have been covered.
    const mayMove = live || results.some(({ state }) => state === "pending");
    if (!isNews || !mayMove || round === MOST_ROUNDS) return live ? undefined : results.at(-1);
  }
}

/** A queue has a group for each pull request in it, and names the group's branch after that one. */
async function checkGroup(host: ChecksHost, pulls: OpenPull[], group: { sha: string; branch: string }): Promise<void> {
  const number = Number(/\/pr-(\d+)-\w+$/.exec(group.branch)?.[1]);
  const pull = pulls.find((each) => each.number === number);
  const showing = pull && (await showingFor(host, pull.head, pulls));
  if (showing) await write(host, groupShowing(group.sha, showing));
}

/**
 * With the App and the workflows both installed, the first to reach a commit decides whether it has check runs or
 * statuses. Where it has both, both must pass, so the App keeps the statuses up to date too.
 */
async function write(host: ChecksHost, showing: Showing): Promise<void> {
  if (host.publisher !== "app") {
    if (!(await hasGateChecks(host.github, showing.sha))) await host.showGates(showing);
    return;
  }
  const isBegun = (shown: GateResult[]): boolean => shown.some(({ gate }) => gate === GATES[0]);
  let hasStatuses = false;
  await statusWriter(host.github)({
    ...showing,
    results(shown) {
      hasStatuses = isBegun(shown);
      return hasStatuses ? showing.results(shown) : [];
    },
  });
  await host.showGates({
    ...showing,
    results: (shown) => (hasStatuses && !isBegun(shown) ? [] : showing.results(shown)),
  });
}

async function showingFor(host: ChecksHost, sha: string, open: OpenPull[]): Promise<Showing | null> {
  const { github } = host;
  const pulls = open.filter(({ head }) => head === sha);
  if (pulls.length === 0) return null;
  // From the default branch, whatever the base: a pass won against another would follow the commit there.
  const { mergeBase, commits } = await ancestryOf(github, sha, await host.defaultBranch());
  const claims = await claimsOn(host.remote, commits ?? [], pulls);

  const own = claims.find((board) => speaksFor(board, sha));
  if (own) {
    const { state, commit } = own;
    const base = { ...state.base, branch: await baseBranchNow(host, state.base) };
    const now = { ...state, base, otherBase: otherBaseOf(state, base.branch, open) };
    const showing = runShowing({ ...now, end: undefined }, new Links(github.url, state, `${commit}`));
    return { ...(showing?.sha === sha ? showing : answerShowing(sha, NOT_YET_CHECKED)), run: now };
  }
  const live = claims.find(({ state }) => !state.end)?.state;
  if (live) return answerShowing(sha, holdsRunCommits(live.run, live.request.issue?.number));
  // The log of a run that has ended takes no command, so the comment itself is the record.
  const obstacle = commits ? claims[0] && holdsRunCommits(claims[0].state.run) : tooManyCommits(MOST_COMMITS);
  if (obstacle && !(await Promise.all(pulls.map((pull) => isTakenOver(github, pull)))).includes(true))
    return answerShowing(sha, obstacle);

  const answer = worstOf(await Promise.all(pulls.map((pull) => answerFor(host, pull, mergeBase))));
  if (!answer) return null;
  const reviews = await Promise.all(pulls.map((pull) => reviewOf(host, pull)));
  const showing = answerShowing(sha, answer, worstOf(reviews.flatMap((review) => review ?? [])));
  // A run in a terminal keeps its log to itself, so its statuses are all that says the head was checked.
  const isLocalRuns =
    answer === NOT_CHECKED &&
    pulls.every(({ branch, retargeted }) => branch?.startsWith(workBranch("local-")) && !retargeted);
  return isLocalRuns ? { sha, results: (shown) => (shown.some(isRunsPass) ? [] : showing.results(shown)) } : showing;
}

/**
 * What the latest `/dg review` of the head says, unless it stopped with no verdict or passed it for another base. A
 * failure also holds for a later head that changes nothing.
 */
async function reviewOf({ github, remote }: ChecksHost, pull: OpenPull): Promise<GateResult | undefined> {
  for (const id of (await listRuns(remote, `${pull.number}`)).reverse()) {
    const board = await loadBoard(remote, id);
    if (!board || changesCode(board.state.flow)) continue;
    const { state, commit } = board;
    const [result] = runShowing(state, new Links(github.url, state, `${commit}`))?.results([]) ?? [];
    if (!result || result.state === "error") continue;
    if (state.head !== pull.head) {
      if (result.state === "pending") continue;
      if (!(await isSameChange(github, [state.base.sha, state.head], [pull.base, pull.head]))) continue;
      return result.state === "failure" ? result : undefined;
    }
    if (result.state !== "success" || (await isSameBranch(github, state.base.branch, pull.base))) return result;
  }
  return undefined;
}

function isRunsPass(result: GateResult): boolean {
  return result.gate === "8-finish" && result.state === "success" && !isForeign(result);
}

/** A live run answers for its branch's head. One that has ended still vouches for a head that passed every gate. */
function speaksFor({ state, work }: Board, sha: string): boolean {
  if (!state.end) return sha === state.head || sha === work;
  return sha === state.head && gateRows(state).every((row) => row.state === "passed" || row.state === "skipped");
}

async function answerFor(host: ChecksHost, pull: OpenPull, mergeBase: string | null): Promise<Answer> {
  const settings = await unlessProblem(host.settings());
  if (settings?.otherPullRequests === "pass") return NOT_CHECKED;
  // The pull request that mends the settings needs a way in.
  const judgement: Judgement = settings ? await readVerifyJob(host.github, pull, mergeBase) : { kind: "bad-settings" };
  const arrived = isApprovable(judgement) ? await arrivalOfHead(host.github, pull) : null;
  if (arrived === null) return answerOf(judgement);
  return answerOf(judgement, { by: await approverSince(host.github, pull, arrived) });
}
