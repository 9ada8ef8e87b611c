import type { Request } from "../../../domain/events.ts";
import type { Duplicate } from "../../../domain/material.ts";
import { workBranch } from "../../../pipeline/state.ts";
import type { GitHub } from "../../client.ts";
import { visibleText } from "../markdown/visible-text.ts";
import { linksIn } from "./links.ts";

const RELATED_PULLS = `query ($owner: String!, $repo: String!, $issue: Int!) {
  repository(owner: $owner, name: $repo) {
    pullRequests(states: [OPEN, MERGED], last: 50) { nodes { ...pull } }
    issue(number: $issue) {
      createdAt
      closedByPullRequestsReferences(first: 20, includeClosedPrs: true) { nodes { ...pull body } }
      reopenings: timelineItems(last: 1, itemTypes: REOPENED_EVENT) { nodes { ... on ReopenedEvent { __typename createdAt } } }
      mentions: timelineItems(last: 100, itemTypes: CROSS_REFERENCED_EVENT) {
        nodes { ... on CrossReferencedEvent { __typename source { __typename ... on PullRequest { ...pull body } } } }
      }
    }
  }
}
fragment pull on PullRequest {
  number url title state isDraft mergedAt baseRefName headRefName isCrossRepository
  timelineItems(last: 10, itemTypes: CROSS_REFERENCED_EVENT) {
    nodes { ... on CrossReferencedEvent { __typename source { __typename ... on PullRequest { title mergedAt } } } }
  }
}`;

type Nodes<Node> = { nodes: (Node | null)[] };
interface Pull {
  number: number;
  url: string;
  title: string;
  body?: string;
  state: "OPEN" | "MERGED" | "CLOSED";
  isDraft: boolean;
  mergedAt: string | null;
  baseRefName: string;
  headRefName: string;
  isCrossRepository: boolean;
  timelineItems: Nodes<{ source: Partial<Pull> }>;
}
interface Related {
  pullRequests: Nodes<Pull>;
  issue: {
    createdAt: string;
    closedByPullRequestsReferences: Nodes<Pull>;
    reopenings: Nodes<{ createdAt: string }>;
    mentions: Nodes<{ source: Pull | { number?: undefined } }>;
  };
}

const CLOSES = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?|implement(?:s|ed))[*_]*:?[*_]*\s+$/i;
const IN_PART = /(?:\bnot|n[’']t|\bnever|\bpartially|\bpartly)\s+(?:\w+\s+){1,2}$/i;
const SAME_AS = /(?<!\bnot (?:\w+ )?|n[’']t (?:\w+ )?)\b(?:same(?: \w+)? as|dup(?:e|licate)? of|duplicates):?\s+$/i;
const REVERT = /^revert\b/i;
const LEAST_TITLE_WORDS = 4;
const MOST_TWINS = 2;

/**
 * The pull requests into `base` that say they close the issue, or one that it calls the same, or that have its title.
 * Those that the command's `text` names are known to the maintainer. A failed look never holds up a run.
 */
export async function findDuplicates(
  github: GitHub,
  request: Request,
  base: string,
  text: string,
): Promise<Duplicate[]> {
  const numbersIn = (markdown: string, lead = /(?:)/): number[] =>
    linksIn(markdown, github.url).flatMap((link) => (link.kind === "issue" && lead.test(link.lead) ? link.number : []));
  const own = Number(request.issue?.number);
  const words = [request.title, request.body, ...request.notes.map((note) => note.text)];
  const issues = [...new Set([own, ...words.flatMap((each) => numbersIn(each, SAME_AS))])].slice(0, MOST_TWINS + 1);
  const answers = await Promise.all(issues.map((issue) => relatedTo(github, issue)));
  const filed = answers[0]?.issue;
  if (!filed) return [];

  const known = numbersIn(text);
  const duplicates = new Map<number, Duplicate>();
  for (const [index, related] of answers.entries()) {
    if (!related) continue;
    // What was merged before the issue was filed or reopened has not done the job.
    const reopenings = [filed, related.issue].flatMap((issue) => nodesOf(issue.reopenings));
    const since = Math.max(
      Date.parse(filed.createdAt) - 1,
      ...reopenings.map(({ createdAt }) => Date.parse(createdAt)),
    );
    const titled =
      index === 0 ? nodesOf(related.pullRequests).filter(({ title }) => isAlike(title, request.title)) : [];
    const closing = closersOf(related, Number(issues[index]), github.url);
    // One that names the issue without closing it has said how far it goes.
    const named = new Set(mentionsOf(related).map(({ number }) => number));
    for (const pull of [...closing, ...titled.filter(({ number }) => !named.has(number))]) {
      const isOurs = !pull.isCrossRepository && pull.headRefName.startsWith(workBranch(`${own}-`));
      const isHere = pull.url.toLowerCase().startsWith(`${github.url.toLowerCase()}/`) && pull.baseRefName === base;
      if (isOurs || !isHere || !stands(pull, since) || known.includes(pull.number) || duplicates.has(pull.number))
        continue;
      const state = pull.mergedAt ? "merged" : pull.isDraft ? "draft" : "open";
      duplicates.set(pull.number, {
        pull: pull.number,
        state,
        closes: closing.includes(pull) ? issues[index] : undefined,
      });
    }
  }
  return [...duplicates.values()];
}

function relatedTo({ api, repo }: GitHub, issue: number): Promise<Related | undefined> {
  return api.graphql<{ repository: Related }>(RELATED_PULLS, { ...repo, issue }).then(
    ({ repository }) => repository,
    () => undefined,
  );
}

function nodesOf<Node>({ nodes }: Nodes<Node>): Node[] {
  return nodes.flatMap((node) => node ?? []);
}

function mentionsOf({ issue }: Related): Pull[] {
  return nodesOf(issue.mentions).flatMap(({ source }) => (source.number === undefined ? [] : source));
}

/** GitHub links those that go to the default branch, also where they say "does not fix", and those that a person chose. */
function closersOf(related: Related, issue: number, home: string): Pull[] {
  const linked = nodesOf(related.issue.closedByPullRequestsReferences);
  return [...linked, ...mentionsOf(related)].filter((pull) => {
    const text = visibleText(`${REVERT.test(pull.title) ? "" : pull.title}\n\n${pull.body}`);
    const claims = linksIn(text, home).filter((link) => link.source === `#${issue}` && CLOSES.test(link.lead));
    return claims.length > 0 ? claims.some(({ lead }) => !IN_PART.test(lead)) : linked.includes(pull);
  });
}

function stands({ state, mergedAt, timelineItems }: Pull, since: number): boolean {
  if (!mergedAt) return state === "OPEN";
  const isReverted = nodesOf(timelineItems).some(({ source }) => source.mergedAt && REVERT.test(`${source.title}`));
  return Date.parse(mergedAt) > since && !isReverted;
}

/** The same words, less a leading "feat:" or "[Bug]", and enough of them to mean something. */
function isAlike(one: string, other: string): boolean {
  const wordsOf = (title: string): string[] =>
    title
      .toLowerCase()
      .replace(/^(?:\[[^\]]*\]:?|(?:feat|feature|fix|bug)!?:)\s*/, "")
      .match(/[\p{L}\p{N}]+/gu) ?? [];
  return wordsOf(one).length >= LEAST_TITLE_WORDS && `${wordsOf(one)}` === `${wordsOf(other)}`;
}
