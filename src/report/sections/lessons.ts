import { type Lesson, type Lessons, MOST_LESSONS } from "../../domain/lessons.ts";
import type { Prefix } from "../../pipeline/commands/definition.ts";
import { code, inline, table } from "../../text/escape.ts";
import { paragraphs, some } from "../../text/wording.ts";

/** Those of the ids that no lesson has ever been deleted under. */
export function notForgotten({ forgotten }: Lessons, ids: string[]): string[] {
  return ids.filter((id) => !forgotten.some((lesson) => lesson.id === id));
}

/** `ids` are those that were to be deleted. */
export function lessonsComment(lessons: Lessons, ids: string[]): string {
  const rows = lessons.kept.map(({ id, text, paths, by, url }) => [
    inline(id),
    inline(text),
    some(paths.map(code)),
    `[${inline(by)}](<${url.replace(/[\s<>|]/g, encodeURIComponent)}>)`,
  ]);
  return paragraphs(...summary(lessons, ids, "/dg"), rows.length > 0 && table(["Id", "Lesson", "For", "From"], rows));
}

export function lessonsLines(lessons: Lessons, ids: string[]): string[] {
  const linesOf = ({ id, text, paths, by, url }: Lesson): string[] => [
    `${id} ${text}`,
    `    For ${paths.join(", ")}. From ${by}: ${url}`,
  ];
  return [...summary(lessons, ids, "dg"), ...lessons.kept.flatMap(linesOf)];
}

function summary(lessons: Lessons, ids: string[], prefix: Prefix): string[] {
  const unknown = notForgotten(lessons, ids);
  const deleted = ids.filter((id) => !unknown.includes(id));
  const { length } = lessons.kept;
  return [
    ...(deleted.length > 0 ? [`Deleted for good: ${some(deleted, MOST_LESSONS)}.`] : []),
    ...(unknown.length > 0 ? [`There is no lesson ${some(unknown)}.`] : []),
    length > 0
      ? `Lessons: ${length}, of ${MOST_LESSONS} at most. \`${prefix} lessons forget <ids>\` deletes some.`
      : "There are no lessons. They are learnt from what writers correct in reviews.",
  ];
}
