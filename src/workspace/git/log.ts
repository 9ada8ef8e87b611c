import type { Repository } from "./repository.ts";

export interface PastCommit {
  /** `Name <address>` */
  author: string;
  /** How many. The oldest commit of a shallow history has none. */
  parents: number;
  subject: string;
  body: string;
  /** Empty unless they were asked for. */
  files: string[];
}

const MOST = 200;

/** The newest commits that lead to `tip`, as far as they are here. */
export function recentCommits(repository: Repository, tip: string): Promise<PastCommit[]> {
  return log(repository, [tip]);
}

/** What landed on the branch, each with its files. A merge stands for all that it brought. */
export function recentChanges(repository: Repository, tip: string): Promise<PastCommit[]> {
  return log(repository, ["--first-parent", "-m", "--name-only", "--no-renames", tip]);
}

async function log(repository: Repository, args: string[]): Promise<PastCommit[]> {
  const format = "--format=%x00%an <%ae>%x00%P%x00%s%x00%b%x00";
  const [, ...fields] = (await repository.git(["log", `--max-count=${MOST}`, format, ...args, "--"])).split("\0");
  return Array.from({ length: fields.length / 5 }, (_, index) => {
    const [author = "", parents = "", subject = "", body = "", files = ""] = fields.slice(index * 5, index * 5 + 5);
    return { author, parents: parents.match(/\w+/g)?.length ?? 0, subject, body, files: files.match(/.+/g) ?? [] };
  });
}
