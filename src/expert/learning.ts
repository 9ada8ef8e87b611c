import { z } from "zod";
import { changeLessons } from "../blackboard/memory.ts";
import { type Feedback, isWritersWord } from "../domain/feedback.ts";
import { LESSON_CHARS, type Lesson } from "../domain/lessons.ts";
import { covers, withLesson } from "../pipeline/lessons.ts";
import { clean } from "../text/escape.ts";
import { quotesFrom } from "./judging/citations.ts";
import type { StepContext } from "./step.ts";

const MOST_AT_ONCE = 3;
const MOST_PATHS = 5;

/** Its limits are not the schema's, since a lesson is not worth another turn. */
export const ProposedLesson = z.object({
  item: z.string().describe("The id of the feedback"),
  quote: z.string().describe("The writer's exact words"),
  text: z.string().describe(`The rule, as one line of at most ${LESSON_CHARS} characters`),
  paths: z.array(z.string()).describe("The files or folders that it is for, with no patterns. A dot for all"),
});
type ProposedLesson = z.infer<typeof ProposedLesson>;

/** The lesson as it is kept, or why it is none. `files` are the repository's. */
export function checkLesson(proposed: ProposedLesson, items: Feedback[], files: string[]): Omit<Lesson, "id"> | string {
  const item = items.find(({ id }) => id === proposed.item);
  if (!item || item.kind === "ci" || !isWritersWord(item)) return "it is not from a writer's words";
  if (!item.url || !item.author) return "it has no source to link to";
  if (!quotesFrom(item.text)(proposed.quote)) return "the writer did not say what it quotes";
  const text = clean(proposed.text).replace(/\s+/g, " ").trim();
  if (text === "" || text.length > LESSON_CHARS) return "it is not one short line";
  const paths = proposed.paths
    .map((path) => path.trim().replace(/^\.?\/|(^|\/)[*/]*$/g, "") || ".")
    .filter((path) => files.some((file) => covers(path, file)));
  if (paths.length === 0) return "none of its paths exists";
  return { text, paths: [...new Set(paths)].slice(0, MOST_PATHS), by: item.author, url: item.url };
}

/** Keeps what the developer drew from these items, and returns what is new. It never fails the step, which has been paid for. */
export async function learn(
  { remote, repository, secrets, report }: Pick<StepContext, "remote" | "repository" | "secrets" | "report">,
  proposed: ProposedLesson[],
  items: Feedback[],
  head: string,
): Promise<Lesson[]> {
  const skip = (why: string): [] => {
    report({ kind: "note", text: `A lesson was not kept: ${why}` });
    return [];
  };
  const files = proposed.length > 0 ? [...(await repository.files(head)).keys()] : [];
  const sound = secrets.redactAll(proposed.slice(0, MOST_AT_ONCE)).flatMap((each) => {
    const lesson = checkLesson(each, items, files);
    return typeof lesson === "string" ? skip(lesson) : lesson;
  });
  if (sound.length === 0) return [];
  return changeLessons(remote, (known) => sound.reduce(withLesson, known)).then(
    ({ kept }) => kept.filter(({ url }) => sound.some((lesson) => lesson.url === url)),
    (error) => skip(error.message),
  );
}
