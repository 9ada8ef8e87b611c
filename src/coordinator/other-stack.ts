import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { languageOf } from "../syntax/languages/index.ts";
import { isSignOfTests } from "../testing/sides.ts";
import { records } from "../workspace/git/git.ts";
import type { Remote } from "../workspace/git/remote.ts";

const WITH_A_STARTER = /^(package\.json|pyproject\.toml|setup\.(cfg|py)|requirements\.txt|go\.mod)$/;
/** At the top, or in a folder there that is not for docs or samples. */
const WITHOUT =
  /^((?!\.|(docs?|website|examples?|samples?|vendor)\/)[^/]+\/)?(pom\.xml|build\.(gradle(\.kts)?|sbt)|Cargo\.toml|composer\.json|mix\.exs|Package\.swift|pubspec\.yaml|CMakeLists\.txt|[^/]+\.(csproj|sln|gemspec))$/;

/** A build sets tests up only for the starters' stacks, and must not begin a second project beside one of another. */
export async function refuseOtherStack(remote: Remote, sha: string): Promise<void> {
  const listing = await remote.fetchPaths(sha, ["Cargo.toml"]);
  const paths = records(await listing.git(["ls-tree", "-r", "-z", "--name-only", sha]));
  const manifest = paths.find((path) => WITHOUT.test(path));
  if (!manifest || paths.some((path) => WITH_A_STARTER.test(path) || isSignOfTests(path))) return;
  const holders = paths.filter((path) => languageOf(path)?.inlineTests);
  const sources = holders.length > 0 ? await remote.fetchPaths(sha, holders) : listing;
  for (const path of holders) if (languageOf(path)?.inlineTests?.sign.test(`${await sources.read(sha, path)}`)) return;
  throw new Problem(
    "tests",
    `The project of ${manifest} has no tests, and a build can set them up only for Node, Python and Go.`,
    `Commit one passing test, and build again. If it has tests already, set commands.test in ${SETTINGS_PATH}.`,
  );
}
