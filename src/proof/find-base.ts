import { isDeepStrictEqual } from "node:util";
import type { ProvenRecipe, Recipe } from "../domain/outputs/recipe.ts";
import type { Settings } from "../settings/schema.ts";
import { cachedRecipe, runsIn } from "../testing/base-cache.ts";
import { findProjects, knownFile, viewOf } from "../testing/ecosystems/index.ts";
import { dependenciesDiffer } from "../testing/install/trees.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { findRecipe, type Outcome, type Search } from "../testing/recipe/find.ts";
import { forOwnMachine } from "../testing/recipe/read.ts";
import { hasNoTests, starterFor } from "../testing/starters.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";

export interface BaseOptions
  extends Pick<
    TestbedOptions,
    "repository" | "scratch" | "base" | "head" | "from" | "checkout" | "registryToken" | "onProgress"
  > {
  settings: Settings;
  /** A folder in which the base's recipe and run are kept for next time. */
  baseCache?: string;
  /** Each set-up gets a shell that has run none of the change's code. */
  openShell(): Promise<Shell>;
  /** With a `checkout`: where CI's own steps run, which must not touch a person's machine. */
  openSandbox?(): Promise<Shell>;
  /** From the repository's memory. */
  remembered?: ProvenRecipe;
}

interface Base {
  outcome: Outcome;
  /** The change needs other packages than the base, and so a testbed of its own. */
  differs: boolean;
  bringsFirstTests: boolean;
  open(options: Partial<TestbedOptions> & { recipe: Recipe }): Promise<Testbed>;
}

/** No single test takes much longer than the whole suite did. */
function patience(suiteSeconds: number | undefined): number {
  return suiteSeconds === undefined ? 60 : Math.ceil(Math.max(20, 3 * suiteSeconds));
}

/** For a change that brings a repository's first tests. The base has no way to run them but its starter's. */
async function forFirstTests({
  repository,
  base,
  head,
  settings,
}: BaseOptions): Promise<Partial<TestbedOptions> | null> {
  const before = await viewOf(repository, base);
  const after = (await hasNoTests(before)) && (await viewOf(repository, head));
  if (!after || (await hasNoTests(after))) return null;
  if (settings.commands.test) return {};
  const approvedHarness = (await repository.changes(base, head)).flatMap((change) =>
    change.before && change.after && knownFile(change.path).parts ? change.path : [],
  );
  const test = (await findProjects(after)).length === 0 && (await starterFor(before))?.test;
  return { approvedHarness, ...(test && { commands: { ...settings.commands, test } }) };
}

/** Finds the recipe of a change's base, and runs the base with it. */
export async function findBase(o: BaseOptions): Promise<Base> {
  const { repository, base, head, settings, baseCache, checkout } = o;
  const firstTests = await forFirstTests(o);
  // The recipes that are tried on the base share what they install, and so a HOME.
  let first: Promise<Shell> | undefined;
  const open: Base["open"] = async (more) => {
    const sandbox = isDeepStrictEqual(more.recipe, forOwnMachine(more.recipe)) ? undefined : await o.openSandbox?.();
    if (more.installs) first ??= o.openShell();
    return openTestbed({
      ...o,
      ...(sandbox && { checkout: undefined }),
      shell: sandbox ?? { ...(await ((more.installs && first) || o.openShell())) },
      commands: settings.commands,
      recorded: baseCache ? runsIn(baseCache) : undefined,
      ...firstTests,
      ownVariables: Object.keys(settings.sandbox.env),
      seconds: settings.limits.commandMinutes * 60,
      patience: (suiteSeconds) => settings.proof.quietSeconds ?? patience(suiteSeconds),
      ...more,
    });
  };
  const differs = await dependenciesDiffer(repository, base, head);
  const remembered = [baseCache && checkout ? await cachedRecipe(baseCache, checkout) : o.remembered];
  const search = (opening: Search["open"]): Promise<Outcome> => {
    first = undefined;
    return findRecipe({
      ...o,
      commands: settings.commands,
      isForProof: true,
      remembered,
      adapt: (recipes) => (o.openSandbox ? [...recipes.map(forOwnMachine), ...recipes] : recipes),
      open: opening,
    });
  };
  // A base that has no project of its own yet has no dependencies of its own either.
  let outcome = await search((options) =>
    differs ? open({ ...options, head: base }).catch(() => open(options)) : open(options),
  );
  // A change may mend an install. The base then runs on the change's packages, and that run is not kept.
  if (differs && !outcome.best.run) {
    const second = await search((options) => open({ ...options, recorded: undefined }));
    if (second.best.run) outcome = second;
  }
  return { outcome, differs, bringsFirstTests: Boolean(firstTests), open };
}
