import type { Files, OutputOf } from "../../domain/outputs.ts";
import type { Task } from "../../domain/plan.ts";
import type { Edit, Repository } from "../../workspace/repository.ts";
import { addedSecrets } from "../shared/checks.ts";
import { cutAtLine } from "../shared/shorten.ts";
import type { StepContext } from "../step.ts";
import { inScope } from "./judge.ts";
import type { TestLock } from "./lock.ts";

type Draft = OutputOf<"draft">;

const DIFF_CHARS = 30_000;
const MOST_CHARS = 500_000;

/** What an attempt had done when it ended without passing. Undefined if that was nothing, or is too much for the log. */
export async function saveDraft(
  context: StepContext,
  task: Task,
  start: string,
  tree: string,
  lock: TestLock,
): Promise<Draft | undefined> {
  const { repository } = context;
  const filesIn = async (to: string): Promise<Files> => {
    const changes = await repository.changes(start, to);
    // The board is pushed too.
    const leaky = new Set((await addedSecrets(context, changes)).files);
    const changed = changes.filter(({ path }) => inScope(task, path) && !leaky.has(path));
    return Promise.all(
      changed.map(async ({ path }) => ({ path, content: (await repository.bytes(to, path))?.toString() ?? null })),
    );
  };
  const files = await filesIn(tree);
  if (files.length === 0 || JSON.stringify(files).length > MOST_CHARS) return undefined;
  const diff = await repository.diff(start, tree, { paths: files.map(({ path }) => path) });
  const red = lock.red ? await filesIn(lock.red) : undefined;
  return {
    kind: "draft",
    diff: cutAtLine(diff, DIFF_CHARS),
    files,
    red,
    locked: lock.locked,
    reopened: lock.reopenings,
  };
}

export async function withFiles(repository: Repository, start: string, files: Files): Promise<string> {
  const before = await repository.files(start);
  const written = await repository.edit(
    start,
    files.map(({ path, content }): [string, Edit] => [path, content]),
  );
  // New content is stored as a plain file, and a script must stay executable.
  const modes = (await repository.changes(start, written)).flatMap(({ path, after }): [string, Edit][] =>
    after && before.has(path) ? [[path, { ...after, mode: `${before.get(path)?.mode}` }]] : [],
  );
  return repository.edit(written, modes);
}
