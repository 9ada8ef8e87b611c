import { Problem } from "../../domain/errors/problem.ts";
import { listOpenPulls } from "../../github/checks/open-pulls.ts";
import { arrivalOfHead } from "../../github/checks/verify-job.ts";
import type { Trigger } from "../../github/read/commands/trigger.ts";
import { openFeedback } from "../../github/read/feedback.ts";
import { visibleText } from "../../github/read/markdown/visible-text.ts";
import { writtenBefore } from "../../pipeline/commands/definition.ts";
import { feedbackEvents, nothingToFix, withText } from "../../pipeline/commands/fix.ts";
import type { GivenCommand } from "../../pipeline/commands/index.ts";
import { reportInherited } from "../../pipeline/failed-ci.ts";
import { adoptionPrefix, type State } from "../../pipeline/state.ts";
import { unmendedComment } from "../../report/github/answers.ts";
import { code } from "../../text/escape.ts";
import type { Start } from "../commands.ts";
import { attachedWith } from "./attached.ts";
import type { GitHubHost } from "./host.ts";

// How a revision begins on a pull request that no run owns.

/** A head may have been pushed, and have failed its checks, well before its pull request was opened. */
const EARLIER_CHECKS_MS = 7 * 24 * 3_600_000;

interface Pull {
  number: number;
  head: { sha: string; repo: { pushed_at?: string | null } | null };
}

/** The start of the run, and how many items were left for another; or the reply, if there is nothing to do. */
export async function adoptionStart(
  host: GitHubHost,
  { issue: { number }, via }: Trigger,
  given: GivenCommand,
  earlier?: State,
): Promise<{ start: Start; left: number } | { text: string }> {
  const { github, authority } = host;
  const { api, repo } = github;
  const { command, by } = given;
  const { data: pull } = await api.pulls.get({ ...repo, pull_number: number });
  if ("base" in command && command.base && command.base !== pull.base.ref)
    return { text: `Nothing was done. This pull request's base is ${code(pull.base.ref)}. Leave out \`--base\`.` };
  const head = pull.head.sha;
  const isFork = pull.head.repo?.full_name !== pull.base.repo.full_name;
  const typed = "text" in command ? command.text.trim() : "";
  const [first = ""] = typed.toLowerCase().split(/\s/, 1);
  const namesHead = first.length >= 12 && head.startsWith(first);
  // A review may have been pending for days, and speaks of the commit that it was begun on.
  const seen = ("comment" in via && via.comment.inReview?.begun) || { at: given.at, on: head };
  if (isFork && !namesHead && !(seen.on === head && (await wasThere(host, pull, seen.at)))) {
    const message = "Nothing was run: the fork may have been pushed to since that command, or its review, was begun.";
    throw new Problem(
      "usage",
      message,
      `Read the change as it is now, then give the command in a plain comment, and begin its text with ${head}.`,
    );
  }

  const compared = { ...repo, basehead: `${pull.base.sha}...${head}`, per_page: 1 };
  const { merge_base_commit: fork } = (await api.repos.compareCommitsWithBasehead(compared)).data;
  const base = { branch: pull.base.ref, sha: fork.sha };
  const since = Date.parse(pull.created_at) - EARLIER_CHECKS_MS;
  // Its answers may not have been posted yet.
  const taken = earlier?.feedback.filter(({ answeredAt }) => answeredAt !== undefined);
  const open = await openFeedback(github, authority, { pull: number, head, base, since, command: given.id, taken });
  const text = namesHead ? typed.slice(first.length).trim() : typed;
  const feedback = feedbackEvents({ feedback: [], posts: new Map() }, by, withText(given, text, open.items));
  // A pull request from the default branch, as for a release, must not have commits land there unreviewed.
  const takesCommits = !isFork && pull.head.ref !== (await host.defaultBranch());
  const adopted = { pull: { id: number, url: pull.html_url }, head, branch: takesCommits ? pull.head.ref : undefined };
  if (feedback.length === 0) {
    const unmended = open.inherited.map((check) => ({ ...check, why: "base" as const }));
    return { text: unmendedComment({ base, adopted }, unmended) || nothingToFix("/dg") };
  }
  const words = { title: visibleText(pull.title), body: visibleText(pull.body ?? ""), notes: [] };
  const attached = await attachedWith(host, { given, thread: number, feedback: open.items });
  const start: Start = {
    prefix: adoptionPrefix(number),
    request: { ...words, ...attached, issue: { number, author: pull.user.login } },
    base,
    head,
    adopted,
    events: [...feedback, ...reportInherited({ ciReports: [] }, open.inherited)],
  };
  return { start, left: open.left };
}

/** Whether GitHub's own clock shows that the head came before the command. A commit's dates are its author's to choose. */
async function wasThere({ github }: GitHubHost, { number, head }: Pull, at: string): Promise<boolean> {
  const pushed = head.repo?.pushed_at;
  if (pushed && writtenBefore(pushed, at)) return true;
  // That push may have been to another of the fork's branches.
  const open = (await listOpenPulls(github)).find((each) => each.number === number && each.head === head.sha);
  const arrived = open && (await arrivalOfHead(github, open));
  return typeof arrived === "number" && writtenBefore(new Date(arrived).toISOString(), at);
}
