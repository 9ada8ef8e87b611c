import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { languageOf } from "../syntax/languages/index.ts";
import { ECOSYSTEMS, MANIFESTS } from "../testing/ecosystems/index.ts";
import { isSignOfTests } from "../testing/sides.ts";
import { records } from "../workspace/git/git.ts";
import type { Remote } from "../workspace/git/remote.ts";

const STARTED = ECOSYSTEMS.filter(({ starter }) => starter);
const WITH_A_STARTER = STARTED.flatMap(({ manifests, starter }) => [...manifests, ...(starter?.signs ?? [])]);
/** The manifests that no ecosystem lists. */
const UNKNOWN = /^(build\.sbt|mix\.exs|Package\.swift|pubspec\.yaml|[^/]+\.(csproj|sln|gemspec))$/;

/** At the top, or in a folder there that is not for docs or samples. */
function isOfOtherStack(path: string): boolean {
  const name = path.replace(/^(?!\.|(docs?|website|examples?|samples?|vendor)\/)[^/]+\//, "");
  return UNKNOWN.test(name) || (MANIFESTS.includes(name) && !WITH_A_STARTER.includes(name));
}

/** A build sets tests up only for the starters' stacks, and must not begin a second project beside one of another. */
export async function refuseOtherStack(remote: Remote, sha: string): Promise<void> {
  const listing = await remote.fetchPaths(sha, MANIFESTS.slice(0, 1));
  const paths = records(await listing.git(["ls-tree", "-r", "-z", "--name-only", sha]));
  const manifest = paths.find(isOfOtherStack);
  if (!manifest || paths.some((path) => WITH_A_STARTER.includes(path) || isSignOfTests(path))) return;
  const holders = paths.filter((path) => languageOf(path)?.inlineTests);
  const sources = holders.length > 0 ? await remote.fetchPaths(sha, holders) : listing;
  for (const path of holders) if (languageOf(path)?.inlineTests?.sign.test(`${await sources.read(sha, path)}`)) return;
  const names = new Intl.ListFormat("en-GB").format(STARTED.map(({ name }) => name));
  throw new Problem(
    "tests",
    `The project of ${manifest} has no tests, and a build can set them up only for ${names}.`,
    `Commit one passing test, and build again. If it has tests already, set commands.test in ${SETTINGS_PATH}.`,
  );
}
