import type { Draft } from "../domain/outputs/draft.ts";
import type { State } from "../pipeline/state.ts";
import type { Remote } from "../workspace/git/remote.ts";
import type { Edit, Repository } from "../workspace/git/repository.ts";
import { LOG_PATH } from "./log.ts";
import { isMigrated, storeMigrated } from "./migrations.ts";

const packOf = ({ commit }: Draft): string => `.dev-genius/drafts/${commit}.pack`;

export function commitsOf({ commit, tests }: Draft): string[] {
  return tests?.red ? [commit, tests.red] : [commit];
}

function draftsOf({ units }: State): Map<string, Draft> {
  return new Map([...units.values()].flatMap(({ draft }) => (draft ? [[`${commitsOf(draft)}`, draft]] : [])));
}

/** The edits by which the board comes to carry the commits of each draft that is still wanted, and of no other. */
export async function packDrafts(repository: Repository, before: State, after: State): Promise<[string, Edit][]> {
  const [had, has] = [draftsOf(before), draftsOf(after)];
  const edits = [...had].flatMap(([key, draft]): [string, Edit][] => (has.has(key) ? [] : [[packOf(draft), null]]));
  for (const [key, draft] of has)
    if (!had.has(key)) edits.push([packOf(draft), await repository.pack(commitsOf(draft))]);
  return edits;
}

/** Brings a draft's commits from the board into the repository. */
export async function fetchDraft(remote: Remote, board: string, draft: Draft): Promise<void> {
  const { repository } = remote;
  if (isMigrated(draft)) return storeMigrated(remote, `${await repository.read(board, LOG_PATH)}`, draft);
  await repository.unpack(board, packOf(draft));
}
