import { ANYWHERE, duplicated, type Home, placed, testHomes } from "../../conventions/test-homes.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import type { StepContext } from "../../expert/step.ts";
import { hasTestName, isDocs, isTestIn } from "../../testing/sides.ts";
import { readFiles } from "../../workspace/git/blobs.ts";

// Tests go where that code's tests already live.

const RULE =
  "Add tests to the file that already tests the code, in its style. Name a new one by the pattern. A second file for the same code needs a reason in secondTestFiles.";
const MOST_FILES = 12;
/** Where every file is a test, whatever it is called, unless it is one of the helpers. */
const IN_TEST_FOLDER =
  /(^|\/)(tests?|spec|__tests__|t)\/(?!.*(fixture|helper|utils?\/|support|common|conftest|setup|__init__|mock|snapshot|data\/))/i;

const isTestFile = (path: string): boolean => hasTestName(path) || IN_TEST_FOLDER.test(path);

async function homesOf({ repository, state }: StepContext, paths: string[]): Promise<Home[]> {
  const files = await repository.files(state.base.sha);
  const isSource = (path: string): boolean => !isTestIn(files, path) && !isDocs(path);
  const all = [...files.keys()];
  const tree = {
    sources: all.filter(isSource),
    tests: all.filter(isTestFile),
    read: (wanted: (path: string) => boolean) => readFiles(repository, files, wanted),
  };
  return testHomes(tree, [...new Set(paths)].filter(isSource));
}

/** For the files that the scan found. */
export async function testFilesSection(context: StepContext): Promise<Section> {
  const { testFiles: pattern } = context.settings.conventions;
  if (pattern) return ["where_tests_live", pattern !== ANYWHERE && { pattern }];
  const homes = await homesOf(context, context.state.scan?.modules.map(({ file }) => file).slice(0, MOST_FILES) ?? []);
  const files = homes.map(({ file, named, importing, pattern }) =>
    pattern ? { file, pattern } : { file, tests: [...named, ...importing] },
  );
  return ["where_tests_live", files.length > 0 && { rule: RULE, files }];
}

/** Of tasks that have not begun. `existing` are the files that need no reason. */
export async function testFileFaults(context: StepContext, tasks: Task[], existing: Set<string>): Promise<string[]> {
  const { testFiles: pattern } = context.settings.conventions;
  const started = tasks.flatMap(({ id, files }) =>
    [...new Set([...files.test, ...files.create])]
      .filter((test) => isTestFile(test) && !existing.has(test))
      .map((test) => ({ id, test, code: [...files.modify, ...files.create].filter((path) => !isTestFile(path)) })),
  );
  if (started.length === 0 || pattern === ANYWHERE) return [];
  const homes = await homesOf(
    context,
    started.flatMap(({ code }) => code),
  );
  return started.flatMap(({ id, test, code }) => {
    if (pattern && code.some((file) => placed(pattern, file) === test)) return [];
    const found = duplicated(test, code, homes);
    return found
      ? `${id} starts ${test}, but ${found.home} already tests ${found.file}. Put the tests there or, if they cannot go there, say why in secondTestFiles.`
      : [];
  });
}
