import { gathersFeedback } from "../../../pipeline/commands/index.ts";
import type { Remark } from "../reviews/remarks.ts";
import { parseCommand } from "./parse-command.ts";
import type { Comment } from "./trigger.ts";

/** A person's comment on an issue or a pull request. */
export interface Attempt {
  by: string;
  thread: number;
  comment: Comment;
}

/**
 * The remarks that are attempts at a command. One that gathers feedback takes in its whole review, so it counts once
 * there, however many of the review's comments repeat it.
 */
export function attemptsIn(remarks: Remark[]): Attempt[] {
  const gathered = new Set<string>();
  return remarks.flatMap(({ kind, id, pull, review, thread, author, association, body, at, begun, edited }) => {
    const said = author?.__typename === "User" && parseCommand(body);
    if (!author || !said) return [];
    if (said.command && gathersFeedback(said.command) && !edited) {
      const key = `${review} ${said.command.name}`;
      if (gathered.has(key)) return [];
      gathered.add(key);
    }
    const inReview = { kind, thread, edited, begun };
    const comment = { id, body, created_at: at, author_association: association, inReview };
    return { by: author.login, thread: pull, comment };
  });
}
