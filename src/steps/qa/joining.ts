import { posix } from "node:path";
import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { tasksOf, worksOf } from "../../expert/lookups.ts";
import { passedIds } from "../../expert/testbed.ts";
import type { Tidier } from "../../quality/tidy.ts";
import type { SourceFile } from "../../syntax/node.ts";
import { parse } from "../../syntax/parse.ts";
import { failures } from "../../testing/report.ts";
import type { Edits } from "../../workspace/git/changes.ts";
import { kinship, merged, withOnlyTests } from "./placing.ts";
import { type Candidate, type Caught, worthOf } from "./worth.ts";

type Verification = OutputOf<"verification">;

export interface Joining extends Candidate {
  /** The head without QA's files. */
  bare: string;
  files: Verification["files"];
  tidier: Tidier;
  /** Why the repository's suite or checks would refuse a tree that these tests have joined. */
  faultsOf(tree: string, tests: string[]): Promise<string[]>;
}

/** What the pull request gets of QA's work. */
export interface Joined {
  tree: string;
  /** By the id that QA gave it, the id of each test that the tree holds. */
  ids: Map<string, string>;
  joined: NonNullable<Verification["joined"]>;
  caught?: Caught;
  faults: string[];
}

/** One way to add the tests: its edits, and the file that each of QA's files goes into. */
interface Layout {
  edits: Edits;
  homes: Map<string, string>;
}

/** Adds those of QA's tests that are worth it, in the neatest way that still passes. */
export async function join(joining: Joining): Promise<Joined> {
  const { context, testbed, bare, own, suite, tidier } = joining;
  // All that QA has written is in the pull request already.
  if (joining.tree !== bare && joining.tree === (await context.repository.treeOf(context.state.head)))
    return { tree: joining.tree, ids: new Map(own.map(({ id }) => [id, id])), joined: [], faults: [] };
  const { worth, caught } = await worthOf(joining);
  const nothing: Joined = { tree: bare, ids: new Map(), joined: [], faults: [] };
  if (worth.size === 0) return { ...nothing, caught };
  const wanted = own.filter(({ id }) => worth.has(id));
  const tried = new Set<string>();
  let faults: string[] = [];
  for (const { edits, homes } of await layoutsOf(joining, new Set(worth.keys()))) {
    const tree = await tidier.tidy(bare, await context.repository.edit(bare, edits));
    if (tried.has(tree)) continue;
    tried.add(tree);
    const targets = [...new Set(homes.values())];
    const run = tree === joining.tree ? suite : await testbed.runTests(tree, targets, 1, true);
    const passed = passedIds(run);
    const earlier = suite.tests.filter(
      (test) => test.status === "passed" && targets.includes(test.file) && !own.includes(test),
    );
    const ids = new Map(
      own.flatMap(({ id, file }): [string, string][] => {
        const moved = `${homes.get(file) ?? file}${id.slice(file.length)}`;
        // A namesake that was there before is not this test.
        return passed.has(moved) && (tree === bare || !earlier.some((test) => test.id === moved)) ? [[id, moved]] : [];
      }),
    );
    const known = new Set(failures(suite).map(({ id }) => id));
    const holds =
      wanted.every(({ id }) => ids.has(id)) &&
      earlier.every(({ id }) => passed.has(id)) &&
      failures(run).every(({ id }) => known.has(id));
    faults = holds
      ? await joining.faultsOf(
          tree,
          wanted.map(({ id }) => `${ids.get(id)}`),
        )
      : ["Your tests do not pass once they are formatted, or each file by itself."];
    if (faults.length === 0)
      return {
        tree,
        ids,
        caught,
        faults,
        joined: wanted.map(({ id }) => ({ test: `${ids.get(id)}`, why: `${worth.get(id)}` })),
      };
  }
  // QA cannot make the script name its file, so such tests stay on the board.
  return { ...nothing, faults: wanted.some(({ isUnlisted }) => isUnlisted) ? [] : faults };
}

/** In the file that holds that code's tests; in QA's own file, less its other tests; or as QA wrote them. */
async function layoutsOf({ context, bare, tree, suite, own, files }: Joining, wanted: Set<string>): Promise<Layout[]> {
  const { repository, state } = context;
  const read = async (from: string, path: string): Promise<SourceFile | null> =>
    parse(path, await repository.read(from, path));
  const holding = files.filter(({ path }) => own.some(({ id, file }) => file === path && wanted.has(id)));
  const helpers = files.filter(({ path }) => !suite.tests.some(({ file }) => file === path));
  const asWritten = (some: Verification["files"]): Edits => some.map(({ path, ...entry }) => [path, entry]);
  const modes = await repository.files(tree);
  const tasks = tasksOf(context);
  const granted = worksOf(state, tasks).flatMap(({ extraFiles = [] }) => extraFiles.filter(({ isTest }) => isTest));
  const planned = new Set([...tasks.flatMap((task) => task.files.test), ...granted.map(({ path }) => path)]);
  const existing = [...planned].filter((path) => modes.has(path) && !state.theirs.has(path));
  const hosts = (await Promise.all(existing.map((path) => read(bare, path)))).filter((file) => file !== null);

  const [inPlace, apart] = [new Map<string, string>(), new Map<string, string>()];
  const homes = new Map<string, string>();
  for (const { path } of holding) {
    const pruned = withOnlyTests(
      await read(tree, path),
      own.filter(({ id }) => wanted.has(id)),
    );
    const guest = await parse(path, pruned ?? null);
    homes.set(path, path);
    if (!guest) continue;
    apart.set(path, guest.text);
    const [host] = hosts
      .filter((one) => posix.extname(one.path) === posix.extname(path))
      .sort((a, b) => kinship(guest, b) - kinship(guest, a));
    const now = host && (await parse(host.path, inPlace.get(host.path) ?? host.text));
    const text = now && merged(guest, now);
    if (now && text) homes.set(path, now.path);
    inPlace.set(`${homes.get(path)}`, text || guest.text);
  }
  const unread = holding.filter(({ path }) => !apart.has(path));
  const edited = (texts: Map<string, string>): Edits => {
    const isNamed = ({ path }: { path: string }): boolean =>
      [...texts.values()].some((text) => text.includes(posix.parse(path).name));
    return [
      ...asWritten([...unread, ...(unread.length > 0 ? helpers : helpers.filter(isNamed))]),
      ...[...texts].map(([path, content]): Edits[number] => [path, { mode: `${modes.get(path)?.mode}`, content }]),
    ];
  };
  const themselves = new Map(holding.map(({ path }) => [path, path]));
  return [
    { edits: edited(inPlace), homes },
    { edits: edited(apart), homes: themselves },
    { edits: asWritten([...holding, ...helpers]), homes: themselves },
  ];
}
