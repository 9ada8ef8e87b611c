import type { Task } from "../../domain/outputs/plan.ts";
import { draftDiff, savedChanges } from "../../expert/drafts.ts";
import { worksOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { inlineChanges, inlineEdits } from "../../proof/inline-tests.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { removed } from "../../workspace/git/changes.ts";
import type { Edit, Entry } from "../../workspace/git/repository.ts";

/** What QA works on. */
export interface View {
  /** The head, without the developer's changes to tests and with QA's own from its last round. */
  tree: string;
  /** The head, without QA's tests for this batch. */
  bare: string;
  /** Files in `bare`. QA may write none of them. */
  taken: Set<string>;
  ownFiles: string[];
  /** The developer's changes to source and documentation. */
  diff: string;
  /** QA's unfinished changes to files that have become someone else's, as a diff. */
  overtaken: string;
}

export async function blindView(context: StepContext, testbed: Testbed, tasks: Task[]): Promise<View> {
  const { repository, state, unit } = context;
  const works = worksOf(state, tasks);
  const from = works[0]?.from ?? state.head;
  const changed = works.flatMap(({ files }) => files);
  const hidden = changed.filter((path) => testbed.sideOf(path) === "tests");
  const shown = changed.filter((path) => testbed.sideOf(path) === "source" || testbed.sideOf(path) === "docs");
  const original = await repository.files(from);

  const head = await repository.files(state.head);
  const committed = unit.accepted?.kind === "verification" ? unit.accepted.files : [];
  // A file that someone else has edited, deleted or created is theirs from then on, and stands as they left it.
  const own = new Map<string, Entry>(
    committed.flatMap(({ path, ...entry }) => (isSame(head.get(path), entry) ? [[path, entry]] : [])),
  );
  const bare = await repository.edit(state.head, removed([...own.keys()]));
  const theirs = committed.map(({ path }) => path).filter((path) => !own.has(path));
  const taken = new Set([...(await repository.files(bare)).keys(), ...hidden, ...theirs]);
  // Its files as it wrote them, most of which are only on the board. A draft is newer.
  const written = unit.accepted?.kind === "verification" && !unit.draft ? unit.accepted.written?.files : undefined;
  const free = written?.filter(({ path }) => !taken.has(path)) ?? [];
  if (free.length > 0) {
    const edits = free.map(({ path, mode, content, encoding }): [string, Edit] => [
      path,
      { mode, content: Buffer.from(content, encoding) },
    ]);
    for (const [path, entry] of await repository.files(await repository.edit(null, edits))) own.set(path, entry);
  }
  const { changes } = await savedChanges(context);
  const overtaken = changes.map(({ path }) => path).filter((path) => taken.has(path));
  for (const { path, after } of changes.filter(({ path }) => !taken.has(path))) {
    if (after) own.set(path, after);
    else own.delete(path);
  }
  const inline = await inlineChanges(repository, testbed, [bare, from], true);
  const tree = await repository.edit(bare, [
    ...inlineEdits(inline.filter(({ path, before, isWhole }) => changed.includes(path) && (before || isWhole))),
    ...hidden.map((path): [string, Edit] => [path, original.get(path) ?? null]),
    ...own,
  ]);
  return {
    tree,
    bare,
    taken,
    ownFiles: [...own.keys()],
    diff: shown.length > 0 ? await repository.diff(from, tree, { paths: shown }) : "",
    overtaken: await draftDiff(context, overtaken),
  };
}

function isSame(a: Entry | undefined, b: Entry): boolean {
  return a?.sha === b.sha && a.mode === b.mode;
}
