import { type Lesson, type Lessons, MOST_LESSONS } from "../domain/lessons.ts";

const FILLERS = new Set("a an the always should must please in on of to for here this that is are be".split(" "));
/** Words that turn a rule around, or narrow it. */
const TURNING = /\b(?:no|not|never|avoid|don t|except|unless|only|without)\b/;
/** The share of a lesson's words that a rewording may add. */
const REWORDED = 0.2;

/**
 * Adds a lesson, unless it has been deleted. One that is known already only gains the paths, and counts as new again.
 * Past the limit, the oldest goes.
 */
export function withLesson(lessons: Lessons, lesson: Omit<Lesson, "id">): Lessons {
  const isSame = (other: Lesson): boolean => other.url === lesson.url || saysTheSame(other.text, lesson.text);
  if (lessons.forgotten.some(isSame)) return lessons;
  const known = lessons.kept.find(isSame);
  // Another rule from the same comment says nothing of where this one holds.
  if (known && !saysTheSame(known.text, lesson.text)) return lessons;
  const count = lessons.count + (known ? 0 : 1);
  const paths = [...new Set([...(known?.paths ?? []), ...lesson.paths])];
  const added = { ...(known ?? { id: `L-${count}`, ...lesson }), paths };
  return { ...lessons, count, kept: [...lessons.kept.filter((other) => other !== known), added].slice(-MOST_LESSONS) };
}

/** A word in the place of another makes another rule, however little they differ: "2 spaces" and "4 spaces". */
function saysTheSame(first: string, second: string): boolean {
  const [short = [], long = []] = [gistOf(first), gistOf(second)].sort((a, b) => a.length - b.length);
  const added: string[] = [];
  for (const [index, word] of long.entries()) if (word !== short[index - added.length]) added.push(word);
  const holdsAll = long.length - added.length === short.length;
  return holdsAll && added.length <= REWORDED * short.length && !TURNING.test(added.join(" "));
}

/** The words keep their order, since "use A, not B" has the same ones as its opposite. */
function gistOf(text: string): string[] {
  const words = text
    .normalize("NFKC")
    .toLowerCase()
    .match(/[\p{L}\p{N}]+|[=!<>&|?+*/]+(?=.)/gu);
  return words?.filter((word) => !FILLERS.has(word)).flatMap((word) => word.replace(/(?<!s)s$/, "") || []) ?? [text];
}

export function withoutLessons(lessons: Lessons, ids: string[]): Lessons {
  const gone = lessons.kept.filter(({ id }) => ids.includes(id));
  const kept = lessons.kept.filter((lesson) => !gone.includes(lesson));
  return gone.length > 0 ? { ...lessons, kept, forgotten: [...lessons.forgotten, ...gone] } : lessons;
}

export function covers(path: string, file: string): boolean {
  return path === "." || file === path || file.startsWith(`${path}/`);
}

export function lessonsFor(lessons: Lesson[], files: string[]): Lesson[] {
  return lessons.filter(({ paths }) => paths.some((path) => files.some((file) => covers(path, file))));
}
