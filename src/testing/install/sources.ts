import { type Target, targetsIn } from "../../domain/hosts.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { isDependencyFile, knownFile } from "../ecosystems/index.ts";
import { withoutRemarks } from "../ecosystems/shared.ts";
import { isTestSupport } from "../sides.ts";

/** The hosts that a tree's files fetch packages from, and not those of home pages, funds and schemas. */
export async function sourcesOf(repository: Repository, tree: string): Promise<Target[]> {
  const isWanted = (path: string): boolean =>
    (Boolean(knownFile(path).sources) || isDependencyFile(path)) && !isTestSupport(path);
  const texts = await readFiles(repository, await repository.files(tree), isWanted);
  return [...texts].flatMap(([path, text]) => {
    const { sources, kind, parts } = knownFile(path);
    const chosen = Boolean(sources && !kind && !parts);
    return targetsIn((sources ?? withoutRemarks)(text)).map((target) => ({ ...target, chosen }));
  });
}
