import { type Target, targetsIn } from "../../domain/hosts.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { dependencyKey, isDependencyList } from "../ecosystems/dependencies.ts";
import { isTestSupport } from "../sides.ts";
import { isLockfile } from "./managers.ts";
import { isManifest } from "./manifest.ts";

const MANAGER_SETTINGS =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|pip\.conf|uv\.toml|\.cargo\/config(\.toml)?|\.mvn\/.+\.(xml|config|properties))$/;
/** Those of managers that only `commands.setup` can run. */
const OTHER_LOCKFILES = /(^|\/)(bun|deno|pdm|Pipfile|Gemfile)\.lock$/;
const REMARKS = /<!--.*?-->|^\s*(#|;|deprecated:)[^\n]*|\s#\s[^\n]*/gms;

/** The part of a file that says where packages come from, without links to home pages, funds and schemas. */
function sourcesPart(path: string, text: string): string {
  if (/(package-lock|npm-shrinkwrap)\.json$/.test(path)) return `${text.match(/"(resolved|version)":\s*"[^"]*/g)}`;
  if (/go(\.work)?\.sum$/.test(path)) return text.replace(/^(?=\S)/gm, "https://");
  if (isManifest(path) || /(pyproject|Cargo)\.toml$/.test(path)) return dependencyKey(path, text);
  const plain = text.replace(REMARKS, "");
  if (!path.endsWith(".xml")) return plain;
  return `${plain.match(/<(repositories|pluginRepositories|mirrors|properties)>.*?<\/\1>/gs)}`;
}

/** The hosts that a tree's lockfiles, dependency lists and package managers' settings fetch from. */
export async function sourcesOf(repository: Repository, tree: string): Promise<Target[]> {
  const names = (path: string): boolean =>
    isLockfile(path) ||
    isManifest(path) ||
    isDependencyList(path) ||
    MANAGER_SETTINGS.test(path) ||
    OTHER_LOCKFILES.test(path);
  const texts = await readFiles(
    repository,
    await repository.files(tree),
    (path) => names(path) && !isTestSupport(path),
  );
  return [...texts].flatMap(([path, text]) => targetsIn(sourcesPart(path, text)));
}
