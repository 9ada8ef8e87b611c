import type { Edit, Repository } from "../workspace/git/repository.ts";

// Judged test runs lie outside `blackboard/`, so no expert can read them: they name the developer's tests.

/** The texts of the runs that one attempt has made, by key. */
export type NewRuns = Map<string, string>;

const pathOf = (key: string): string => `.dev-genius/runs/${key}.json`;

export function readRun(repository: Repository, board: string, key: string): Promise<string | null> {
  return repository.read(board, pathOf(key));
}

export function runEdits(runs: NewRuns = new Map()): [string, Edit][] {
  return [...runs].map(([key, text]) => [pathOf(key), text]);
}
