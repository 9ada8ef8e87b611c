import { isDeepStrictEqual } from "node:util";
import { Problem } from "../domain/errors/problem.ts";
import type { Proof } from "../domain/outputs/proof.ts";
import type { ProvenRecipe, Recipe } from "../domain/outputs/recipe.ts";
import type { Settings } from "../settings/schema.ts";
import { cachedRecipe, cacheRecipe } from "../testing/base-cache.ts";
import { findProjects, knownFile, viewOf } from "../testing/ecosystems/index.ts";
import { dependenciesDiffer } from "../testing/install/trees.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import { findRecipe, isTrusted, type Outcome, provenFrom, type Search, type Tried } from "../testing/recipe/find.ts";
import { forOwnMachine } from "../testing/recipe/read.ts";
import { kindOf } from "../testing/recipe/sliver.ts";
import { failures, NO_TESTS } from "../testing/report.ts";
import { hasNoTests, starterFor } from "../testing/starters.ts";
import type { Testbed, TestRun } from "../testing/testbed.ts";
import { isUnder } from "../testing/view.ts";
import { sentences } from "../text/wording.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { idsWith, isBroken, NOT_RUN } from "./change.ts";
import { type ProveOptions, prove } from "./prove.ts";

interface VerifyOptions
  extends Pick<
      TestbedOptions,
      "repository" | "scratch" | "base" | "head" | "from" | "checkout" | "baseCache" | "registryToken" | "onProgress"
    >,
    Pick<ProveOptions, "kind"> {
  settings: Settings;
  /** Each set-up gets a shell that has run none of the change's code. */
  openShell(): Promise<Shell>;
  /** With a `checkout`: where CI's own steps run, which must not touch a person's machine. */
  openSandbox?(): Promise<Shell>;
  /** From the repository's memory. */
  remembered?: ProvenRecipe;
}

/** No single test takes much longer than the whole suite did. */
function patience(suiteSeconds: number | undefined): number {
  return suiteSeconds === undefined ? 60 : Math.ceil(Math.max(20, 3 * suiteSeconds));
}

/** Whether a file is code that only the tests which a recipe leaves out could judge. */
function isOutOfReach(path: string, { leftOut }: Recipe, run: TestRun): boolean {
  const dirs = leftOut.flatMap(({ reason, dir = "." }) => (reason === "fails" && isUnder(path, dir) ? dir : []));
  const kind = kindOf(path);
  return Boolean(kind) && dirs.some((dir) => dir !== "." || !run.tests.some(({ file }) => kindOf(file) === kind));
}

/** For a change that brings a repository's first tests. The base has no way to run them but its starter's. */
async function forFirstTests({
  repository,
  base,
  head,
  settings,
}: VerifyOptions): Promise<Partial<TestbedOptions> | null> {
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

/** For a base with no tests. Runners complain of that in many ways, such as that their folder is missing. */
function expectingNone(testbed: Testbed): Testbed {
  const runTests: Testbed["runTests"] = async (...which) => {
    const run = await testbed.runTests(...which);
    // An exit code alone shows no test.
    const isReal = (run.cause && isBroken(run)) || (run.tests.length > 0 && !run.evidence);
    return isReal ? run : { ...NOT_RUN, ...NO_TESTS };
  };
  return Object.assign(Object.create(testbed), { runTests });
}

/** An install that was not the usual one is often the cause. */
async function withDetours({ problem, testbed }: Tried): Promise<Problem | undefined> {
  const detours = (problem && (await testbed?.detours())) ?? [];
  if (!problem || detours.length === 0) return problem;
  return new Problem(problem.kind, sentences(problem.message, ...detours), problem.fix, problem.detail);
}

/** Tests that skip or fail for want of a service look like the repository's own, so the verdict names the cause. */
export function withSetback(proof: Proof, setback: Problem | undefined): Proof {
  if (!setback) return proof;
  const message = sentences(setback.message, "Tests that this keeps from running have not checked the change.");
  return {
    ...proof,
    findings: [...proof.findings, { code: "tests-not-run", level: "note", message, fix: setback.fix }],
  };
}

/** Judges any change, from its merge base, with no plan behind it. */
export async function verify(o: VerifyOptions): Promise<Proof> {
  const { repository, base, head, kind, settings, baseCache, checkout } = o;
  const firstTests = await forFirstTests(o);
  // The recipes that are tried on the base share what they install, and so a HOME.
  let first: Promise<Shell> | undefined;
  const open = async (more: Partial<TestbedOptions> & { recipe: Recipe }): Promise<Testbed> => {
    const sandbox = isDeepStrictEqual(more.recipe, forOwnMachine(more.recipe)) ? undefined : await o.openSandbox?.();
    if (more.installs) first ??= o.openShell();
    return openTestbed({
      ...o,
      ...(sandbox && { checkout: undefined }),
      shell: sandbox ?? { ...(await ((more.installs && first) || o.openShell())) },
      commands: settings.commands,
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
    const second = await search((options) => open({ ...options, baseCache: undefined }));
    if (second.best.run) outcome = second;
  }
  const { recipe, testbed: baseTestbed, run, sliver } = outcome.best;
  const problem = await withDetours(outcome.best);
  // A change may mend a base whose tests do not run or mostly fail, or give it its first. Any other fault is the recipe's.
  const passes = !firstTests && run && !run.trouble && idsWith(run, "passed").size > 0;
  const isFailing = passes && !sliver && !run.evidence && failures(run).length > idsWith(run, "passed").size;
  if (!baseTestbed || !run || (problem && !isFailing && (passes || problem.kind !== "tests"))) throw problem;
  if (outcome.setback && (await repository.changes(base, head)).some(({ path }) => isOutOfReach(path, recipe, run)))
    throw outcome.setback;
  if (baseCache && checkout && isTrusted(outcome.best))
    await cacheRecipe(baseCache, checkout, provenFrom(outcome.best, outcome));

  const testbed = differs ? await open({ recipe }) : baseTestbed;
  const onBase = firstTests ? expectingNone(baseTestbed) : baseTestbed;
  const how = { base, head, kind, scope: "all", limits: settings.proof, baseTestbed: onBase } as const;
  const { proof, green } = await prove(testbed, repository, how);

  const isUnmended = problem && run.trouble && run.cause !== "hang" && green.trouble === run.trouble;
  // Where there is no test to find, a runner that finds none has worked.
  if (isUnmended && (isBroken(run) || !(await hasNoTests(await viewOf(repository, head))))) throw problem;

  /** Tests that fail with and without the change say nothing of it. */
  const ifMended = (judged: Awaited<ReturnType<typeof prove>>): Proof => {
    const [before, after] = [failures(run).length, failures(judged.green).length];
    const isNoBetter = idsWith(judged.green, "passed").size === 0 || (isFailing && after >= before);
    if (problem && !firstTests && !run.trouble && before > 0 && isNoBetter) throw problem;
    return withSetback(judged.proof, outcome.setback);
  };

  // Tests that need the new harness fail under the old one. They get a second hearing, in which each must still run.
  const approvedHarness = proof.findings.flatMap(({ code, file }) => (code === "harness-changed" && file) || []);
  if (approvedHarness.length === 0 || proof.verdict === "needs-approval") return ifMended({ proof, green });
  o.onProgress?.("Trying again with the change's own test settings");
  const second = await prove(await open({ recipe, approvedHarness }), repository, how);
  const passing = idsWith(second.green, "passed");
  const hidesNothing = [...idsWith(green, "failed")].every(
    (id) => passing.has(id) || proof.alreadyFailing.includes(id),
  );
  return ifMended(hidesNothing && second.proof.verdict !== "failed" ? second : { proof, green });
}
