import type { Answer, Unmended } from "../../domain/feedback.ts";
import { groupedBy } from "../../domain/lists.ts";
import { MOST_MENDS } from "../../pipeline/failed-ci.ts";
import { hashOf } from "../../pipeline/hash.ts";
import type { State } from "../../pipeline/state.ts";
import { code, inline } from "../../text/escape.ts";
import { paragraphs, sentences, some } from "../../text/wording.ts";

/** How the key of a review that offers a change begins. */
export const OFFER = "offer-";
const MAX_REPLY = 2_000;
/** For all the replies of one comment, before they are escaped. */
const MAX_REPLIES = 15_000;

export function offerKey({ head, patch }: Extract<Answer, { outcome: "offered" }>): string {
  return `${OFFER}${hashOf([head, patch])}`;
}

export function answerText(state: State, answer: Answer, max = MAX_REPLY): string {
  const reply = inline(answer.reply, max);
  if (answer.outcome === "done")
    return sentences(
      reply,
      `Done in ${some(
        answer.commits.map((sha) => sha.slice(0, 10)),
        10,
      )}.`,
    );
  if (answer.outcome === "not-done") return sentences(reply, "No code was changed for this.");
  return sentences(reply, `The change is [offered in a review](${state.posts.get(offerKey(answer))?.made?.url}).`);
}

/** For the items that have no thread of their own, a paragraph each. */
export function answerLines(state: State, answers: Answer[]): string[] {
  return answers.map((answer) => {
    const { kind, title, author, url } = answer.item;
    const name = kind === "review" || kind === "comment" ? `'s ${linked(kind, url)}` : "";
    const subject = kind === "ci" ? `About the check ${linked(title, url)}` : `To ${inline(`${author}`, 60)}${name}`;
    return `**${subject}:** ${answerText(state, answer, Math.min(MAX_REPLY, Math.floor(MAX_REPLIES / answers.length)))}`;
  });
}

export function unmendedComment({ base, adopted }: Pick<State, "base" | "adopted">, unmended: Unmended[]): string {
  const reasons: Record<Unmended["why"], string> = {
    base: `${code(base.branch)} fails in the same way, so nothing was changed for that. Once it is mended there, ${adopted ? "merging it" : "`/dg sync`"} brings that in.`,
    limit: `Dev-Genius mends CI unasked only ${MOST_MENDS} times in a run. \`/dg fix\` has it try again.`,
    budget: "The run's budget is spent. Raise it with `/dg budget <dollars>`, then comment `/dg fix`.",
  };
  const groups = [...groupedBy(unmended, ({ why }) => why)];
  return paragraphs(
    ...groups.map(
      ([why, checks]) =>
        `**CI failed: ${some(
          checks.map(({ title, url }) => linked(title, url)),
          20,
        )}.** ${reasons[why]}`,
    ),
  );
}

/** An address may come from another App, and must not end the link. */
function linked(text: string, url?: string): string {
  return url && /^https?:\/\/[\w./:#?=&%-]{1,200}$/.test(url) ? `[${inline(text, 100)}](${url})` : inline(text, 100);
}
