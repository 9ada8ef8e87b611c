import type { FeedbackItem, Suggestion } from "../../../domain/feedback.ts";
import { at } from "../../../domain/outputs/plan.ts";
import { suggestionOn } from "../../../pipeline/suggestions.ts";
import { OFFER } from "../../../report/github/answers.ts";
import { cutAtLine } from "../../../text/shorten.ts";
import { allNodes, found, type GitHub } from "../../client.ts";
import { keyOfComment, sourcesAnswered } from "../../write/post-once.ts";
import type { Authority } from "../commands/authority.ts";
import { wordsOf } from "../commands/parse-command.ts";
import { REPLY } from "../commands/trigger.ts";
import { visibleText } from "../markdown/visible-text.ts";
import type { Author } from "./remarks.ts";
import { isAssent, isCaption, isThanks } from "./small-talk.ts";
import { suggestedIn } from "./suggested.ts";

interface Thread {
  isResolved: boolean;
  path: string;
  line: number | null;
  originalLine: number | null;
  originalStartLine: number | null;
  diffSide: string;
  startDiffSide: string | null;
  subjectType: string;
  opening: { nodes: { fullDatabaseId: string; url: string; originalCommit: { oid: string } | null }[] };
  comments: { nodes: { fullDatabaseId: string; body: string; author: Author }[] };
}

/** A comment by a writer or by Dev-Genius, less any command. */
interface Said {
  source: string;
  /** Absent for Dev-Genius. */
  by?: string;
  words: string;
  text: string;
  /** The comment up to which it answers the thread. */
  answers?: string;
}

// REST does not say whether a thread is resolved.
const THREADS = `query ($owner: String!, $repo: String!, $pull: Int!, $cursor: String) {
  repository(owner: $owner, name: $repo) {
    pullRequest(number: $pull) {
      reviewThreads(first: 50, after: $cursor) {
        pageInfo { hasNextPage endCursor }
        nodes {
          isResolved path line originalLine originalStartLine diffSide startDiffSide subjectType
          opening: comments(first: 1) { nodes { fullDatabaseId url originalCommit { oid } } }
          comments(last: 100) { nodes { fullDatabaseId body author { __typename login } } }
        }
      }
    }
  }
}`;
export const MAX_TEXT = 6000;
const MAX_SUGGESTION = 20_000;

/**
 * The review threads that wait for an answer, with only what writers and Dev-Genius said in them. The one in which
 * `command` was given waits even if it is resolved or answered.
 */
export async function openThreads(
  github: GitHub,
  authority: Authority,
  pull: number,
  command?: string,
): Promise<FeedbackItem[]> {
  const read = fileReader(github);
  const items: FeedbackItem[] = [];
  for (const thread of await allNodes<Thread>(github, THREADS, { pull }, ["pullRequest", "reviewThreads"])) {
    const isAsked = thread.comments.nodes.some(({ fullDatabaseId }) => `inline-${fullDatabaseId}` === command);
    if (thread.isResolved && !isAsked) continue;
    const all = await saidIn(thread, authority);
    const said = all.filter(({ text }) => text);
    const fresh = unanswered(all).filter(({ text }) => text);
    const isAnswered = all.some(({ answers }) => answers);
    const asking = fresh.filter(({ text }, index) => (isAnswered ? !isThanks(text) : index === 0 || !isAssent(text)));
    const last =
      asking.at(-1) ?? (isAsked && said.length > 0 ? all.find(({ source }) => source === command) : undefined);
    if (!last) continue;
    const suggested = suggestedIn(last.words);
    const suggestion = suggested?.lines && (await suggestionIn(thread, suggested.lines, read));
    const [opening] = thread.opening.nodes;
    items.push({
      kind: "thread",
      source: last.source,
      url: opening?.url,
      thread: Number(opening?.fullDatabaseId),
      author: last.by,
      byWriter: (asking.length > 0 ? asking : said).some(({ by }) => by !== undefined),
      title: placeOf(thread),
      text: conversation(said),
      writersText: said.every(({ by }) => by) ? undefined : conversation(said.filter(({ by }) => by)),
      // Dev-Genius's own words beside a suggestion are the finding that it mends.
      ...(suggestion && {
        suggestion,
        asksMore: asking.length > 1 || (Boolean(last.by) && !isCaption(suggested.prose)),
      }),
    });
  }
  return items;
}

/** Where the review thread that opens with this comment is, and what has been said in it. */
export async function threadText(github: GitHub, authority: Authority, pull: number, id: number): Promise<string> {
  const threads = await allNodes<Thread>(github, THREADS, { pull }, ["pullRequest", "reviewThreads"]);
  const thread = threads.find(({ opening }) => opening.nodes[0]?.fullDatabaseId === `${id}`);
  if (!thread) return "";
  const said = (await saidIn(thread, authority)).filter(({ text }) => text);
  return `This is asked in the review thread at ${placeOf(thread)}.\n\n${conversation(said)}`;
}

/** An outdated thread has only its original line, and one about a whole file has none. */
function placeOf({ path, line, originalLine }: Thread): string {
  return at({ file: path, line: line ?? originalLine });
}

async function saidIn({ comments, opening }: Thread, authority: Authority): Promise<Said[]> {
  const said: Said[] = [];
  for (const { fullDatabaseId: id, body, author } of comments.nodes) {
    const source = `inline-${id}`;
    const key = author?.__typename === "Bot" ? keyOfComment(body) : undefined;
    if (key !== undefined && !key.startsWith(REPLY)) {
      const isFinding = id === opening.nodes[0]?.fullDatabaseId && !key.includes(`:${OFFER}`);
      const answers = isFinding ? undefined : (sourcesAnswered(body)[0] ?? source);
      said.push({ source, words: body, text: visibleText(body).trim(), answers });
    } else if (author?.__typename === "User" && (await authority.canWrite(author.login))) {
      const words = wordsOf(body, true);
      said.push({ source, by: author.login, words, text: visibleText(words).trim() });
    }
  }
  return said;
}

/** What was written while a developer was at work stands before the answer, which knew nothing of it. */
function unanswered(said: Said[]): Said[] {
  const answer = said.findLast(({ answers }) => answers);
  if (!answer) return said;
  const upTo = said.find(({ source }) => source === answer.answers) ?? answer;
  return said.slice(said.indexOf(upTo) + 1).filter(({ answers }) => !answers);
}

/** Of a long one, the end. */
function conversation(said: Said[]): string {
  const turns = said.map(({ by = "Dev-Genius", text }) => `${by}: ${/^[`~]{3}/.test(text) ? "\n" : ""}${text}`);
  while (turns.length > 1 && turns.join("\n\n").length > MAX_TEXT) turns.shift();
  return (
    (turns.length < said.length ? "[Earlier comments left out]\n\n" : "") + cutAtLine(turns.join("\n\n"), MAX_TEXT)
  );
}

type FileReader = (commit: string, path: string) => Promise<string | null>;

async function suggestionIn(thread: Thread, newLines: string[], read: FileReader): Promise<Suggestion | null> {
  const { path, originalLine: last, originalStartLine, diffSide, startDiffSide, subjectType } = thread;
  const commit = thread.opening.nodes[0]?.originalCommit?.oid;
  // Lines on the left are the base's, and their numbers name others in the head.
  if (!commit || !last || subjectType !== "LINE" || [diffSide, startDiffSide].includes("LEFT")) return null;
  const text = await read(commit, path);
  const suggestion =
    text === null ? null : suggestionOn(text, { path, commit, first: originalStartLine ?? last, last, newLines });
  return JSON.stringify(suggestion).length > MAX_SUGGESTION ? null : suggestion;
}

/** Null for what is gone, over a megabyte, or not UTF-8 text. */
function fileReader({ api, repo }: GitHub): FileReader {
  const texts = new Map<string, string | null>();
  return async (ref, path) => {
    const key = `${ref}:${path}`;
    if (!texts.has(key)) {
      const file = await found(api.repos.getContent({ ...repo, path, ref }));
      const isWhole = file && "encoding" in file && file.encoding === "base64";
      const text = isWhole ? Buffer.from(file.content, "base64").toString() : null;
      texts.set(key, text?.includes("\0") || text?.includes("\ufffd") ? null : text);
    }
    return texts.get(key) ?? null;
  };
}
