import { fetchDraft } from "../blackboard/drafts.ts";
import type { Draft } from "../domain/outputs/draft.ts";
import { maskSecrets } from "../quality/secrets.ts";
import { filtersOf } from "../workspace/git/attributes.ts";
import { changesOf, commitChanges } from "../workspace/git/changes.ts";
import type { Change, Edit } from "../workspace/git/repository.ts";
import { addedSecrets } from "./checks.ts";
import type { StepContext } from "./step.ts";

/** Well under what GitHub takes in one file, and the board holds a draft as one. */
const MOST_BYTES = 20_000_000;

/** Stores the changes as a commit that the board may carry. Undefined if none is left to store. */
export async function saveChanges(
  context: StepContext,
  changes: Change[],
  messages?: { before: string; after: string },
): Promise<Pick<Draft, "commit" | "files"> | undefined> {
  const kept = await withoutSecrets(context, await withinLimit(context, changes));
  if (kept.length === 0) return undefined;
  return { commit: await commitChanges(context.repository, kept, messages), files: kept.map(({ path }) => path) };
}

/** The changes of the unit's draft, and those that its tests were seen to fail with. */
export async function savedChanges(context: StepContext): Promise<{ changes: Change[]; red?: Change[] }> {
  const { remote, repository, boardCommit, state, unit } = context;
  const { draft } = unit;
  if (!draft) return { changes: [] };
  await fetchDraft(remote, boardCommit, draft);
  const red = draft.tests?.red;
  // A person may have put one of its files under a filter since.
  const filters = await filtersOf(repository, [state.base.sha, state.head], draft.files);
  const read = async (commit: string): Promise<Change[]> =>
    (await changesOf(repository, commit)).filter(({ path, after }) => !after || !filters.has(path));
  return { changes: await read(draft.commit), red: red ? await read(red) : undefined };
}

/** What the unit's draft does to these files, once `savedChanges` has brought it. */
export async function draftDiff({ repository, unit: { draft } }: StepContext, paths: string[]): Promise<string> {
  return draft && paths.length > 0 ? repository.diff(`${draft.commit}^`, draft.commit, { paths }) : "";
}

/** The largest files go first: no model wrote those by hand. */
async function withinLimit({ repository }: StepContext, changes: Change[]): Promise<Change[]> {
  const sizes = await repository.sizes(changes.flatMap(({ before, after }) => [before ?? [], after ?? []].flat()));
  const sizeOf = ({ before, after }: Change): number =>
    (sizes.get(`${before?.sha}`) ?? 0) + (sizes.get(`${after?.sha}`) ?? 0);
  const kept = new Set<Change>();
  let total = 0;
  for (const change of changes.toSorted((a, b) => sizeOf(a) - sizeOf(b))) {
    total += sizeOf(change);
    if (total <= MOST_BYTES) kept.add(change);
  }
  return changes.filter((change) => kept.has(change));
}

/** A file is kept with its secrets masked, or left out if masking does not clear it. */
async function withoutSecrets(context: StepContext, changes: Change[]): Promise<Change[]> {
  const { repository, secrets } = context;
  const bytesOf = async ({ after }: Change): Promise<Buffer> =>
    Buffer.concat(await repository.git.contents([`${after?.sha}`]));
  const leaking = async (some: Change[]): Promise<Change[]> => {
    const { files } = await addedSecrets(context, some);
    const found: Change[] = [];
    for (const change of some.filter(({ after }) => after))
      if (files.includes(change.path) || secrets.foundIn(await bytesOf(change))) found.push(change);
    return found;
  };
  const leaks = await leaking(changes);
  if (leaks.length === 0) return changes;

  const edits: [string, Edit][] = [];
  // Latin-1 gives every byte back as it was.
  for (const leak of leaks) {
    const text = await maskSecrets(secrets.redact((await bytesOf(leak)).toString("latin1")));
    edits.push([leak.path, Buffer.from(text, "latin1")]);
  }
  const masked = await repository.files(await repository.edit(null, edits));
  const mended = changes.map((change) => {
    const sha = masked.get(change.path)?.sha;
    return sha && change.after ? { ...change, after: { ...change.after, sha } } : change;
  });
  const left = await leaking(mended);
  return mended.filter((change) => !left.includes(change));
}
