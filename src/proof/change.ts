import { posix } from "node:path";
import type { ProofFinding, Unchecked } from "../domain/outputs/proof.ts";
import { languageOf } from "../syntax/languages/index.ts";
import type { SourceFile } from "../syntax/node.ts";
import { parse } from "../syntax/parse.ts";
import { is } from "../syntax/shapes.ts";
import { hasTestName } from "../testing/sides.ts";
import type { Testbed, TestRun } from "../testing/testbed.ts";
import { readBlobs, readFiles } from "../workspace/git/blobs.ts";
import { applied, undone } from "../workspace/git/changes.ts";
import type { Edit, Repository } from "../workspace/git/repository.ts";
import { readTestFiles, type TestFile } from "./expectations/bodies.ts";
import { isData, lostData } from "./expectations/data.ts";
import { declaredIn } from "./expectations/declared.ts";
import { loosened, namesDeclaredIn } from "./expectations/loose.ts";
import { type Renames, renamesIn } from "./expectations/renames.ts";
import { alteredBy, isPatch } from "./expectations/statements.ts";
import { inlineChanges, inlineEdits } from "./inline-tests.ts";
import type { Versions } from "./shortcuts/scan.ts";
import type { SourceEdit } from "./source.ts";
import { canCompare, uncheckedTests } from "./unchecked.ts";

export const NOT_RUN: TestRun = { tests: [], unloaded: [], trouble: null, failedSteps: [], output: "", seconds: 0 };

type Edits = [path: string, edit: Edit][];

/** What a change does on the tests' side. */
export interface TestChange {
  /** What gives the base the head's tests, and the head the base's. */
  forward: Edits;
  backward: Edits;
  /** The files whose tests may differ, with the trees that have each. */
  files: Map<string, { before: boolean; after: boolean }>;
  /** Those of them that can be read, as each tree has them. */
  before: Map<string, TestFile>;
  after: Map<string, TestFile>;
  /** The same in a reading that leaves out how inputs are made. Undefined where that changes nothing. */
  loosely(): Promise<Pick<TestChange, "before" | "after"> | undefined>;
  /** The changed code. */
  code: Versions;
  /** What the source does that the tests may follow. */
  renames: Renames;
  lostData: ProofFinding[];
  unchecked: Unchecked[];
  /** A helper, fixture or snapshot changed, which any test may use. */
  shared: boolean;
}

/** Sample projects and other input, which are read as data even when they are code. */
const INPUT = /(^|\/)testdata\//;

/** A test file that others import, or whose patches outlast it. */
function reachesOthers(file: SourceFile): boolean {
  const exports = file.language.exports?.test(file.text);
  const leaks = file.root.some(
    (node) =>
      isPatch(node) &&
      !/^(vi|jest)\b|^(\w+\.)?(patch|monkeypatch)\b(?!.*start\(\)$)/.test(node.text) &&
      (alteredBy(node) !== undefined || !node.above(is.function) || node.text.startsWith("setattr")),
  );
  return exports || leaks || declaredIn(file).length === 0;
}

export async function readTestChange(
  testbed: Testbed,
  repository: Repository,
  { base, head }: { base: string; head: string },
  source: SourceEdit[] = [],
): Promise<TestChange> {
  const renames = renamesIn(source);
  const [all, baseFiles, headFiles] = await Promise.all([
    repository.changes(base, head),
    repository.files(base),
    repository.files(head),
  ]);
  const changes = all.filter(({ path }) => testbed.sideOf(path) === "tests");
  const [forward, backward] = await Promise.all([
    inlineChanges(repository, testbed, [base, head]),
    inlineChanges(repository, testbed, [head, base]),
  ]);
  const inline = forward.map(({ path }) => path);
  // Tests cannot be put in a source file that one tree lacks.
  const movable = (all: typeof forward): Edits =>
    inlineEdits(all.filter(({ before, after, isWhole }) => isWhole || (before && after)));
  const isCode = (path: string): boolean => languageOf(path) !== undefined && !INPUT.test(path);
  const changed = new Set([...changes.map(({ path }) => path).filter(isCode), ...inline]);
  const parseAll = async (texts: Map<string, string>): Promise<SourceFile[]> =>
    (await Promise.all([...texts].map(([path, text]) => parse(path, text)))).filter((file) => file !== null);
  const load = (wanted: (path: string) => boolean): Promise<SourceFile[][]> =>
    Promise.all([baseFiles, headFiles].map((files) => readFiles(repository, files, wanted).then(parseAll)));

  const [before = [], after = []] = await load((path) => changed.has(path));
  const readable = new Set(
    before.flatMap((file) => {
      const now = after.find(({ path }) => path === file.path);
      return (now || !headFiles.has(file.path)) && canCompare(file, now) ? file.path : [];
    }),
  );
  const data = changes.filter(({ path, before }) => isData(path) && (before ? !readable.has(path) : !isCode(path)));
  const sharedCode = [...before, ...after].some(
    (file) => !file.language.hasPackages && !inline.includes(file.path) && reachesOthers(file),
  );

  const packages = new Set([...changed].filter((path) => languageOf(path)?.hasPackages).map(posix.dirname));
  const isTestCode = (path: string): boolean => isCode(path) && testbed.sideOf(path) === "tests";
  const isCompared = (path: string): boolean =>
    changed.has(path) || (isTestCode(path) && (sharedCode || packages.has(posix.dirname(path))));
  const [baseRest = [], headRest = []] =
    changed.size === 0
      ? []
      : await load((path) => !changed.has(path) && (isCompared(path) || (isTestCode(path) && !hasTestName(path))));
  const compared = new Set([...baseFiles.keys(), ...headFiles.keys()].filter(isCompared));

  const present = new Set([...headFiles.values()].map(({ sha }) => sha));
  const altered = data.filter(({ before, after }) => before && (after || !present.has(before.sha)));
  const versions = altered.flatMap(({ before, after }) => [before, after]);
  const textOf = await readBlobs(repository, versions);
  const loosely: TestChange["loosely"] = async () => {
    const languages = new Set(before.map(({ language }) => language));
    const isSource = (path: string): boolean =>
      testbed.sideOf(path) === "source" && [...languages].some((one) => one === languageOf(path));
    const edited = {
      before: source.flatMap((one) => one.before ?? []),
      after: source.flatMap((one) => one.after ?? []),
    };
    const texts = [
      ...(await readFiles(repository, headFiles, isSource)).values(),
      ...edited.before.map(({ text }) => text),
    ];
    const loose = loosened({ before, after }, edited, namesDeclaredIn(texts));
    if (loose.before.size + loose.after.size === 0) return undefined;
    const read = async (files: SourceFile[], own: Map<string, string>): Promise<Map<string, TestFile>> =>
      readTestFiles([...files.filter(({ path }) => !own.has(path)), ...(await parseAll(own))], compared, renames);
    return {
      before: await read([...before, ...baseRest], loose.before),
      after: await read([...after, ...headRest], loose.after),
    };
  };
  return {
    loosely,
    forward: [...applied(changes), ...movable(forward)],
    backward: [...undone(changes), ...movable(backward)],
    files: new Map([...compared].map((path) => [path, { before: baseFiles.has(path), after: headFiles.has(path) }])),
    before: readTestFiles([...before, ...baseRest], compared, renames),
    after: readTestFiles([...after, ...headRest], compared, renames),
    code: { before, after },
    renames,
    lostData: altered.flatMap(({ path, before, after }) =>
      lostData(path, textOf(before) ?? "", textOf(after), renames.former),
    ),
    unchecked: uncheckedTests(changes, after, readable),
    shared: sharedCode || data.length > 0,
  };
}

/** The files whose tests may differ, as far as one tree has them. */
export function filesOn({ files }: TestChange, tree: "before" | "after"): string[] {
  return [...files].filter(([, has]) => has[tree]).map(([path]) => path);
}

/** Like `testbed.runTests`, but an empty list of files runs nothing. */
export async function runFiles(
  testbed: Testbed,
  tree: string,
  files: Iterable<string>,
  attempt?: number,
  withLinters?: boolean,
  seconds?: number,
): Promise<TestRun> {
  const list = [...new Set(files)];
  return list.length === 0 ? NOT_RUN : testbed.runTests(tree, list, attempt, withLinters, seconds);
}

/** It cannot be believed, which is worse than having no test. */
export const isBroken = ({ trouble, cause }: TestRun): boolean => Boolean(trouble) && cause !== "no-tests";

export function idsWith(run: TestRun, status: "passed" | "failed"): Set<string> {
  return new Set(run.tests.filter((test) => test.status === status).map(({ id }) => id));
}

export const broadFiles = ({ tests }: TestRun): string[] => tests.flatMap(({ broad, file }) => (broad ? file : []));
