import type { Answer } from "../../domain/feedback.ts";
import { inline } from "../../text/escape.ts";
import { sentences } from "../../text/wording.ts";

export function answerText(answer: Answer): string {
  const reply = inline(answer.reply, 2_000);
  if (answer.outcome === "done")
    return sentences(reply, `Done in ${answer.commits.map((sha) => sha.slice(0, 10)).join(", ")}.`);
  return sentences(reply, "No code was changed for this.");
}

/** For an item that has no thread of its own. */
export function answerLine(answer: Answer): string {
  const { kind, title, author } = answer.item;
  const subject = kind === "ci" ? `About the check ${title}` : `To ${author}`;
  return `**${inline(subject, 200)}:** ${answerText(answer)}`;
}
