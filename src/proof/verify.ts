import { Problem } from "../domain/errors/problem.ts";
import type { Proof } from "../domain/outputs/proof.ts";
import { cacheRecipe } from "../testing/base-cache.ts";
import { viewOf } from "../testing/ecosystems/index.ts";
import { isTrusted, provenFrom, type Tried } from "../testing/recipe/find.ts";
import { NO_TESTS } from "../testing/report.ts";
import { hasNoTests } from "../testing/starters.ts";
import type { Testbed } from "../testing/testbed.ts";
import { sentences } from "../text/wording.ts";
import { failsAsBefore, hasSameTrouble, isOutOfReach, mayBeMended } from "./base-problem.ts";
import { idsWith, isBroken, NOT_RUN } from "./change.ts";
import { type BaseOptions, findBase } from "./find-base.ts";
import { type ProveOptions, prove } from "./prove.ts";

const PERMISSIONS = /permission|EACCES|EPERM|chmod|un(read|writ)able|read.?only/i;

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

/** A test may fail only because the packages are not the project's own. */
export function withDoubt(proof: Proof, detours: string[]): Proof {
  if (proof.verdict !== "failed" || detours.length === 0) return proof;
  const message = sentences(...detours, "That may be why a test fails.");
  const fix = "Install the project's packages, and try again.";
  return { ...proof, findings: [...proof.findings, { code: "unusual-install", level: "note", message, fix }] };
}

/** Root may open any file, so a test of permissions fails for no fault of the change. */
export function withRoot(proof: Proof): Proof {
  const asks = proof.findings.some(({ code, message }) => code === "test-failed" && PERMISSIONS.test(message));
  if (!asks) return proof;
  const message = "The tests ran as root, whom no file's permissions stop. That may be why a test fails.";
  const fix = "Try again as another user.";
  return { ...proof, findings: [...proof.findings, { code: "unusual-install", level: "note", message, fix }] };
}

/** Judges any change, from its merge base, with no plan behind it. */
export async function verify(o: BaseOptions & Pick<ProveOptions, "kind"> & { isRoot?: boolean }): Promise<Proof> {
  const { repository, base, head, kind, settings, baseCache, checkout } = o;
  const { outcome, differs, bringsFirstTests, open } = await findBase(o);
  const { recipe, testbed: baseTestbed, run, sliver } = outcome.best;
  const problem = await withDetours(outcome.best);
  if (!baseTestbed || !run) throw problem;
  const distrusted = problem && { problem, run, sliver, bringsFirstTests };
  if (distrusted && !mayBeMended(distrusted)) throw problem;
  if (outcome.setback && (await repository.changes(base, head)).some(({ path }) => isOutOfReach(path, recipe, run)))
    throw outcome.setback;
  if (baseCache && checkout && isTrusted(outcome.best))
    await cacheRecipe(baseCache, checkout, provenFrom(outcome.best, outcome));

  const testbed = differs ? await open({ recipe }) : baseTestbed;
  const onBase = bringsFirstTests ? expectingNone(baseTestbed) : baseTestbed;
  const how = { base, head, kind, scope: "all", limits: settings.proof, baseTestbed: onBase } as const;
  const { proof, green } = await prove(testbed, repository, how);

  if (distrusted && hasSameTrouble(distrusted, green, !(await hasNoTests(await viewOf(repository, head)))))
    throw problem;
  const ifMended = async (judged: Awaited<ReturnType<typeof prove>>): Promise<Proof> => {
    if (distrusted && failsAsBefore(distrusted, judged.green)) throw problem;
    const doubted = withDoubt(judged.proof, await testbed.detours());
    return withSetback(o.isRoot ? withRoot(doubted) : doubted, outcome.setback);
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
