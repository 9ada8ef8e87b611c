import { languageOf } from "../../syntax/languages/index.ts";
import type { Node } from "../../syntax/node.ts";
import { functionName, is } from "../../syntax/shapes.ts";
import { hasHung } from "../../testing/suite.ts";
import type { TestResult, TestRun } from "../../testing/testbed.ts";
import { idsWith, runFiles } from "../change.ts";
import { bodyFor, type TestFile } from "../expectations/bodies.ts";
import { wordsIn } from "../expectations/renames.ts";
import { mutantsOf } from "../mutants/make.ts";
import { type Mutation, treeWith } from "../mutants/run.ts";
import type { Repeats } from "./reversals.ts";

/** A test that draws on chance is repeated more often before its red is believed. */
const CHANCE = /random|\brand\.|(now|time\w*|nano\w*)\(\)[^\n]{0,20}%/i;

/** `edits` are those for which a red is owed. */
interface Repeating extends Pick<Mutation, "testbed" | "repository" | "head" | "runs" | "edits"> {
  redTree: string;
  /** The one edit is all that the source's side has changed, and mutants may be tried. */
  mayUndo: boolean;
}

/** The text of a file that these tests may run. A helper or an import counts where its name is used. */
export function withoutOtherTests(files: Map<string, TestFile>, path: string, tests: TestResult[]): string | undefined {
  const file = files.get(path);
  const own = tests.filter((test) => test.file === path).map((test) => bodyFor(files, test)?.declared.node);
  if (!file || own.includes(undefined)) return undefined;
  const { root, text, language } = file.source;
  const others = file.bodies.map(({ declared }) => declared.node);
  const idle = others.filter((other) => !own.some((one) => one && (other.holds(one) || one.holds(other))));
  const imports = root.parts.filter(({ type }) => type.startsWith("import"));
  const without = (code: string, nodes: Node[]): string =>
    nodes.reduce((left, node) => left.replace(node.text, ""), code);
  const isHelper = (node: Node): boolean =>
    (is.class(node) || (is.function(node) && !is.hook(node) && !/^(init|TestMain)$/.test(functionName(node)))) &&
    !idle.includes(node) &&
    !own.some((one) => one && node.holds(one));
  let unused = root.parts.filter(isHelper);
  let [rest, words] = ["", new Set<string>()];
  for (let count = -1; count !== unused.length; ) {
    count = unused.length;
    rest = without(text, [...unused, ...idle.filter((one) => !unused.some((part) => part.holds(one))), ...imports]);
    words = new Set(wordsIn(rest));
    unused = unused.filter((one) => !words.has(`${one.get("name")?.text}`));
  }
  const bound = imports.flatMap((one) => one.find(() => true)).flatMap((node) => language.importsOf?.(node) ?? []);
  return [rest, ...bound.flatMap(([, name, keys]) => (words.has(name) ? keys : []))].join("\n");
}

function allHave(status: "passed" | "failed", tests: TestResult[], run: TestRun): boolean {
  const ids = idsWith(run, status);
  return tests.every(({ id }) => ids.has(id));
}

/**
 * Repeats the new tests that fail, and the red ones on both sides. Two runs that are needed anyway stand for repeats
 * where they agree with the first result: the one that measures coverage, and the mutant that undoes the whole change.
 */
export async function repeatReversals(
  { testbed, repository, head, runs, edits, redTree, mayUndo }: Repeating,
  { green: failing, red: reds }: Record<"green" | "red", TestResult[]>,
): Promise<{ repeats: Repeats } & Partial<Pick<Mutation, "control" | "undone">>> {
  const texts = await Promise.all(
    [...new Set(reds.map(({ file }) => file))].map(
      (file) => withoutOtherTests(runs.change.after, file, reds) ?? repository.read(head, file),
    ),
  );
  const rounds = texts.some((text) => CHANCE.test(text ?? "")) ? 5 : 1;
  const unloaded = new Set(runs.red.unloaded.map(({ file }) => file));
  const loaded = reds.filter(({ file }) => !unloaded.has(file));
  let attempt = 1;
  // A test may need those before it in its file, so these repeat whole files.
  const repeat = async (times: number, tree: string, tests: TestResult[]): Promise<TestRun[]> => {
    const files = tests.map(({ file }) => file);
    const made: TestRun[] = [];
    while (files.length > 0 && made.length < times) made.push(await runFiles(testbed, tree, files, ++attempt));
    return made;
  };
  const limit = ({ seconds }: TestRun, times: number): number => Math.ceil(times + times * seconds);

  const green = await repeat(hasHung(runs.green) ? 0 : 2, head, failing);
  const cover = edits.flatMap(({ path, after }) => (after && !languageOf(path)?.lacksCoverage ? path : []));
  const isMeasured = reds.length > 0 && cover.length > 0;
  const measured = isMeasured ? await testbed.probe(head, reds, { cover, seconds: limit(runs.green, 10) }) : undefined;
  const passAlone = measured && allHave("passed", reds, measured);
  const controls = passAlone
    ? [measured, ...(await repeat(rounds - 1, head, reds))]
    : await repeat(measured ? rounds + 1 : rounds, head, reds);
  const control = controls[0] && { ...controls[0], executed: measured?.executed };

  const undoing = mayUndo && loaded.length > 0 && edits.flatMap(mutantsOf).find(({ isWhole }) => isWhole);
  const undone =
    undoing && control
      ? await testbed.probe(await treeWith(repository, head, undoing), reds, { seconds: limit(control, 3) })
      : undefined;
  const isRepeated = passAlone && undone && allHave("failed", loaded, undone);
  const red = await repeat(isRepeated ? rounds - 1 : rounds, redTree, loaded);
  return { repeats: { green, red, control: controls }, control, undone };
}
