import type { SourceFile } from "../syntax/node.ts";
import { parse } from "../syntax/parse.ts";
import { isDependencyFile, knownFile } from "../testing/ecosystems/index.ts";
import { copiedPackages } from "../testing/install/trees.ts";
import { readBlobs } from "../workspace/git/blobs.ts";
import { type Change, type Repository, SUBMODULE_MODE, SYMLINK_MODE } from "../workspace/git/repository.ts";
import { filesAround } from "./owed/around.ts";
import { behaveAlike, differsOnlyInPodOrVersion } from "./owed/essence.ts";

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

/** Reads the changes on the source's side. `edits` leaves out those for which no test is owed; the `head` shows more of them. */
export async function readSource(
  repository: Repository,
  changes: Change[],
  head?: string,
): Promise<{ edits: SourceEdit[]; before: SourceFile[]; after: SourceFile[] }> {
  const isCopied = await copiedPackages(repository, changes);
  const relevant = changes.filter(({ path }) => !isDependencyFile(path) && !isCopied(path));
  const versions = relevant.flatMap(({ before, after }) => [before, after]);
  const textOf = await readBlobs(repository, versions);
  const around = await filesAround(repository, new Map(relevant.map(({ path, after }) => [path, textOf(after)])), head);
  const edits: SourceEdit[] = [];
  for (const change of relevant) {
    const { path } = change;
    const [was, now] = [textOf(change.before), textOf(change.after)];
    // Hermit pins each tool with such a link.
    const isPin = (side: Change["before"]): boolean =>
      !side || (side.mode === SYMLINK_MODE && /^\.[^/]+\.pkg$/.test(`${textOf(side)}`));
    if (around.has(path) || (isPin(change.before) && isPin(change.after))) continue;
    if (change.before?.sha === change.after?.sha && change.after?.mode !== SUBMODULE_MODE) continue;
    // A version bump or a new dependency is no change of source; a new entry point is.
    const entries = knownFile(path).parts?.entries;
    if (entries && entries(was) === entries(now)) continue;
    if (differsOnlyInPodOrVersion(path, was, now)) continue;
    const [before, after] = [await parse(path, was), await parse(path, now)];
    const isRead = (before || !change.before) && (after || !change.after);
    if (isRead && (await behaveAlike(before, after))) continue;
    const hunks = after ? await hunksOf(repository, change, after.root.endLine) : [];
    const added = new Set(
      hunks.flatMap(({ start, count }) => Array.from({ length: count }, (_, index) => start + index)),
    );
    edits.push({ path, before, after, hunks, added });
  }
  const code = (side: "before" | "after"): SourceFile[] => edits.flatMap((edit) => edit[side] ?? []);
  return { edits: withoutMoved(edits), before: code("before"), after: code("after") };
}
