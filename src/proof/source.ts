import { posix } from "node:path";
import { canonical } from "../syntax/canonical.ts";
import { languageOf } from "../syntax/languages/index.ts";
import type { Node, SourceFile } from "../syntax/node.ts";
import { parse } from "../syntax/parse.ts";
import { is } from "../syntax/shapes.ts";
import { isDependencyFile, knownFile } from "../testing/ecosystems/index.ts";
import { readBlobs } from "../workspace/git/blobs.ts";
import { type Change, type Repository, SUBMODULE_MODE } from "../workspace/git/repository.ts";

export interface Hunk {
  oldStart: number;
  oldCount: number;
  start: number;
  count: number;
}

/** A source file whose behaviour may have changed. `before` and `after` are null where it is absent or no code. */
export interface SourceEdit {
  path: string;
  before: SourceFile | null;
  after: SourceFile | null;
  hunks: Hunk[];
  /** The lines that are new, less those that only came from another file. */
  added: Set<number>;
}

/** Files about the project that no test is expected to reach: CI, tools' settings, examples, benchmarks, types and pictures. */
const AROUND = [
  /(^|\/)\.[^/]+(\/|$)/,
  /^(examples?|_examples|samples?|bench(marks?|es)?|docs?|fuzz(er)?|profiler|conda[.-]recipe|debian)\//,
  /(^|\/)(Makefile|Dockerfile|CODEOWNERS|MANIFEST\.in|VERSION(\.txt)?|py\.typed|(noxfile|setup)\.py|tox\.ini|renovate\.json5?|biome\.jsonc?|codecov\.ya?ml|mkdocs\.ya?ml|jsr\.json)$/,
  /(^|\/)((eslint|prettier|commitlint|rollup|tsup|tsdown|build)\.config\.\w+|[tj]sconfig[\w.]*\.json)$|\.d\.[cm]?ts$|\.pyi$/,
  /\.(png|jpe?g|gif|svg|webp|ico)$|(^|\/)((LICEN[CS]E|COPYING)(-[\w.-]+)?|(CONTRIBUTING|NEWS|SECURITY|INSTALL)(\.txt)?|CITATION\.cff)$/,
];
const isAround = (path: string): boolean => AROUND.some((pattern) => pattern.test(path));

/** Code in such a place is source after all once other source imports it. */
function isImported(path: string, importers: string[]): boolean {
  const name = posix.parse(path).name.replace(/\W/g, "\\$&");
  const pattern = new RegExp(`(import|require|from)\\b.{0,200}[/. ]${name}\\b`);
  return (
    languageOf(path) !== undefined &&
    importers.some((text) => text.includes(`${path.split("/")[0]}`) && pattern.test(text))
  );
}

function isVersion(node: Node): boolean {
  const isLiteral = is.string(node) || node.type === "tuple";
  const holder = isLiteral ? node.above(({ type }) => type !== "expression_list") : undefined;
  const name = holder?.parts[0]?.text ?? "";
  // A tuple of another name, such as `MIN_VERSION`, is more likely to decide something.
  if (node.type === "tuple")
    return /^_*version(_info|_tuple)?_*$/i.test(name) && node.parts.every((part) => is.number(part) || is.string(part));
  return /version_*$/i.test(name) && /^["'`]v?\d+\.\d+[\w.+-]*["'`]$/.test(node.text);
}

/** The code less comments, layout, version numbers and inline tests. */
async function essence(file: SourceFile): Promise<string> {
  const { inlineTests } = file.language;
  const own = inlineTests ? await parse(file.path, inlineTests.withTests(file, null)) : file;
  return own ? canonical(own.root, (node) => (isVersion(node) ? "version" : undefined)) : file.text;
}

async function hunksOf(repository: Repository, { before, after }: Change, lines: number): Promise<Hunk[]> {
  if (!before || !after) return after ? [{ oldStart: 0, oldCount: 0, start: 1, count: lines }] : [];
  const options = ["--no-ext-diff", "--no-textconv", "--text", "--ignore-space-at-eol", "-U0"];
  const diff = await repository.git(["diff", ...options, before.sha, after.sha]);
  return [...diff.matchAll(/^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/gm)].map(
    ([, oldStart, oldCount = 1, start, count = 1]) => ({
      oldStart: Number(oldStart),
      oldCount: Number(oldCount),
      start: Number(start),
      count: Number(count),
    }),
  );
}

/** A new file that is mostly made of lines that other files lost is moved code, and only its other lines are new. */
function withoutMoved(edits: SourceEdit[]): SourceEdit[] {
  const trimmed = (file: SourceFile | null): string[] => file?.text.split("\n").map((line) => line.trim()) ?? [];
  const lost = new Set(
    edits.flatMap(({ before, after }) => {
      const kept = new Set(trimmed(after));
      return trimmed(before).filter((line) => !kept.has(line));
    }),
  );
  return edits.map((edit) => {
    const lines = trimmed(edit.after);
    const isNew = (line: number): boolean => !lost.has(`${lines[line - 1]}`);
    return edit.before ? edit : { ...edit, added: new Set([...edit.added].filter(isNew)) };
  });
}

/** Reads the changes on the source's side. `edits` leaves out those for which no test is owed. */
export async function readSource(
  repository: Repository,
  changes: Change[],
): Promise<{ edits: SourceEdit[]; before: SourceFile[]; after: SourceFile[] }> {
  const relevant = changes.filter(({ path }) => !isDependencyFile(path));
  const versions = relevant.flatMap(({ before, after }) => [before, after]);
  const textOf = await readBlobs(repository, versions);
  const importers = relevant.flatMap(({ path, after }) => (languageOf(path) && !isAround(path) && textOf(after)) || []);
  const edits: SourceEdit[] = [];
  for (const change of relevant) {
    const { path } = change;
    const [was, now] = [textOf(change.before), textOf(change.after)];
    if (isAround(path) && !isImported(path, importers)) continue;
    if (change.before?.sha === change.after?.sha && change.after?.mode !== SUBMODULE_MODE) continue;
    // A version bump or a new dependency is no change of source; a new entry point is.
    const entries = knownFile(path).parts?.entries;
    if (entries && entries(was) === entries(now)) continue;
    const [before, after] = [await parse(path, was), await parse(path, now)];
    if (before && after && (await essence(before)) === (await essence(after))) continue;
    if (!before && after && (await essence(after)).match(/^\w+\(\)$|^\s*$/)) continue;
    const hunks = after ? await hunksOf(repository, change, after.root.endLine) : [];
    const added = new Set(
      hunks.flatMap(({ start, count }) => Array.from({ length: count }, (_, index) => start + index)),
    );
    edits.push({ path, before, after, hunks, added });
  }
  const code = (side: "before" | "after"): SourceFile[] => edits.flatMap((edit) => edit[side] ?? []);
  return { edits: withoutMoved(edits), before: code("before"), after: code("after") };
}
