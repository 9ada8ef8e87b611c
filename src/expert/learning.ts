import { z } from "zod";
import { changeLessons } from "../blackboard/memory.ts";
import { isWritersWord } from "../domain/feedback.ts";
import { LESSON_CHARS, type Lesson } from "../domain/lessons.ts";
import { currentItems } from "../pipeline/answers.ts";
import { covers, withLesson } from "../pipeline/lessons.ts";
import type { Item } from "../pipeline/state.ts";
import { clean } from "../text/escape.ts";
import { quotesFrom } from "./judging/citations.ts";
import type { StepContext, StepResult } from "./step.ts";

const MOST_AT_ONCE = 3;
const MOST_PATHS = 5;

/** Its limits are not the schema's, since a lesson is not worth another turn. */
export const ProposedLesson = z.object({
  item: z.string().describe("The id of the feedback"),
  quote: z.string().describe("The writer's exact words"),
  text: z.string().describe(`The rule, as one line of at most ${LESSON_CHARS} characters`),
  paths: z.array(z.string()).describe("The files or folders that it is for, with no patterns. A dot for all"),
});
export type ProposedLesson = z.infer<typeof ProposedLesson>;

/** The lesson as it is kept, or why it is none. `files` are the repository's. */
export function checkLesson(proposed: ProposedLesson, items: Item[], files: string[]): Omit<Lesson, "id"> | string {
  const item = items.find(({ id }) => id === proposed.item);
  if (!item || item.kind === "ci" || !isWritersWord(item)) return "it is not from a writer's words";
  if (!item.url) return "it has no source to link to";
  if (!quotesFrom(item.writersText ?? item.text)(proposed.quote)) return "the writer did not say what it quotes";
  const text = clean(proposed.text).replace(/\s+/g, " ").trim();
  if (text === "" || text.length > LESSON_CHARS) return "it is not one short line";
  const paths = proposed.paths
    .map((path) => path.trim().replace(/^\.?\/|(^|\/)[*/]*$/g, "") || ".")
    .filter((path) => files.some((file) => covers(path, file)));
  if (paths.length === 0) return "none of its paths exists";
  return { text, paths: [...new Set(paths)].slice(0, MOST_PATHS), by: item.author ?? item.by, url: item.url };
}

/** Keeps the lessons of a step that has passed, and says so in its answers. Nothing here fails the step, which has been paid for. */
export async function withLessons(
  { remote, repository, state, secrets, report }: StepContext,
  result: StepResult,
  proposed: ProposedLesson[],
): Promise<StepResult> {
  if (proposed.length === 0) return result;
  const skip = (why: string): [] => {
    report({ kind: "note", text: `A lesson was not kept: ${why}` });
    return [];
  };
  const items = currentItems(state);
  const files = [...(await repository.files(result.head ?? state.head)).keys()];
  const sound = secrets.redactAll(proposed.slice(0, MOST_AT_ONCE)).flatMap((each) => {
    const lesson = checkLesson(each, items, files);
    return typeof lesson === "string" ? skip(lesson) : lesson;
  });
  const kept = await changeLessons(remote, (known) => sound.reduce(withLesson, known)).then(
    (lessons) => lessons.kept,
    (error) => skip(error.message),
  );
  const answers = result.heard?.answers?.map((answer) => {
    const source = items.find(({ id }) => id === answer.item)?.url;
    const lesson = kept.find(({ url }) => url === source);
    if (!lesson) return answer;
    const note = `Kept as lesson ${lesson.id}: "${lesson.text}" (\`/dg lessons forget ${lesson.id}\` deletes it.)`;
    return { ...answer, reply: `${answer.reply} ${note}` };
  });
  return { ...result, heard: { ...result.heard, answers } };
}
