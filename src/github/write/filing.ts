import type { PullCustoms } from "../../domain/pull-customs.ts";
import { type GitHub, statusOf } from "../client.ts";

interface Pull {
  number: number;
  user: { login: string } | null;
  labels: { name: string }[];
}

/**
 * Gives a pull request its issue's labels and milestone, and asks for a review. One that is not new may have had some
 * of that already, from a job that died, so whatever anyone has touched since it opened is left alone.
 */
export async function filePull(github: GitHub, pull: Pull, customs: PullCustoms, isNew: boolean): Promise<void> {
  const { api, repo } = github;
  const { labels, milestone, reviewer } = customs;
  // GitHub refuses a review by the author.
  const reviewers = reviewer && reviewer.toLowerCase() !== pull.user?.login.toLowerCase() ? [reviewer] : [];
  if (labels.length + reviewers.length === 0 && !milestone) return;
  const target = { ...repo, issue_number: pull.number };
  const events = isNew ? [] : await unlessRefused(api.paginate(api.issues.listEvents, { ...target, per_page: 100 }));
  if (!events) return;
  const untouched = (kind: RegExp): boolean => !events.some(({ event }) => kind.test(`${event}`));
  const touched = events.flatMap((event) => ("label" in event ? event.label.name : []));
  const missing = labels.filter((name) => !touched.includes(name));

  // An update replaces all labels, so it carries them only for a pull request that has had no time to get others.
  const together = isNew && missing.length > 0 ? { labels: missing } : undefined;
  const updated =
    milestone &&
    untouched(/milestoned$/) &&
    (await unlessRefused(api.issues.update({ ...target, milestone, ...together })));
  if (missing.length > 0 && !(updated && together))
    await unlessRefused(api.issues.addLabels({ ...target, labels: missing }));
  if (reviewers.length > 0 && untouched(/^review_request/))
    await unlessRefused(api.pulls.requestReviewers({ ...repo, pull_number: pull.number, reviewers }));
}

/** None of this is worth stopping a run for. */
function unlessRefused<T>(request: Promise<T>): Promise<T | undefined> {
  return request.catch((error) => {
    if (statusOf(error) === undefined) throw error;
    return undefined;
  });
}
