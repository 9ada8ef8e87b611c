import type { FeedbackItem } from "../../domain/feedback.ts";
import { cutAtLine } from "../../text/shorten.ts";
import type { GitHub } from "../client.ts";
import { sourcesAnswered } from "../write/post-once.ts";
import type { Authority } from "./commands/authority.ts";
import { parseCommand, wordsOf } from "./commands/parse-command.ts";
import { type Checked, failedChecks } from "./failed-checks.ts";
import { visibleText } from "./markdown/visible-text.ts";
import { remarksOn } from "./reviews/remarks.ts";
import { isCoveringNote } from "./reviews/small-talk.ts";
import { MAX_TEXT, openThreads } from "./reviews/threads.ts";

const MAX_ITEMS = 50;
const MAX_CHARS = 100_000;
/** One line that is another bot's command, such as `/lgtm`. */
const FOR_ANOTHER_BOT = /^\/[\w-]+(?: .*)?$/;

export interface Gathering extends Checked {
  pull: number;
  /** The id of the command that asks. */
  command?: string;
  /** What a run has taken already, answered or not. */
  taken?: Pick<FeedbackItem, "source">[];
}

export interface OpenFeedback {
  items: FeedbackItem[];
  /** Failed checks that the base has too. */
  inherited: FeedbackItem[];
  /** How many items did not fit, and stay open. */
  left: number;
}

/** All that waits for an answer on a pull request. The answers on GitHub say what has had one, whichever run gave it. */
export async function openFeedback(github: GitHub, authority: Authority, gathering: Gathering): Promise<OpenFeedback> {
  const { api, repo } = github;
  const { pull, command, taken = [] } = gathering;
  const [threads, remarks, comments, { own, inherited }] = await Promise.all([
    openThreads(github, authority, pull, command),
    remarksOn(github, pull),
    api.paginate(api.issues.listComments, { ...repo, issue_number: pull, per_page: 100 }),
    failedChecks(github, gathering),
  ]);
  const answered = comments.flatMap(({ user, body = "" }) => (user?.type === "Bot" ? sourcesAnswered(body) : []));
  const done = new Set([...answered, ...taken.map(({ source }) => source)]);
  const isOpen = ({ source }: Pick<FeedbackItem, "source">): boolean => !done.has(source);

  const summaries = remarks.flatMap(({ kind, id, author, body, url, dismissed }) =>
    kind === "review" && !dismissed && author?.__typename === "User"
      ? { kind, source: `review-${id}`, author: author.login, body, url }
      : [],
  );
  // The words above another command, such as a question, belong to that command.
  const plain = comments.flatMap(({ id, user, body = "", html_url: url }) =>
    user?.type === "User" && (`comment-${id}` === command || !parseCommand(body))
      ? { kind: "comment" as const, source: `comment-${id}`, author: user.login, body, url }
      : [],
  );
  const said: FeedbackItem[] = [];
  for (const { body, ...item } of [...summaries, ...plain].filter(isOpen)) {
    const text = visibleText(wordsOf(body)).trim();
    if (isCoveringNote(text) || FOR_ANOTHER_BOT.test(text) || !(await authority.canWrite(item.author))) continue;
    said.push({ ...item, byWriter: true, title: `From ${item.author}`, text: cutAtLine(text, MAX_TEXT) });
  }

  const open = [...threads, ...said, ...own].filter(isOpen);
  let chars = 0;
  const items = open.slice(0, MAX_ITEMS).filter(({ text }) => {
    chars += text.length;
    return chars <= MAX_CHARS;
  });
  return { items, inherited: inherited.filter(isOpen), left: open.length - items.length };
}
