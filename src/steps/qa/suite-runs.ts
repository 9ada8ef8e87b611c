import { Problem } from "../../domain/errors/problem.ts";
import { stopFor } from "../../domain/events.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import type { ProofFinding } from "../../domain/outputs/proof.ts";
import { criteriaShownBy } from "../../expert/judging/evidence.ts";
import { developersSay, latest, tasksOf, worksOf } from "../../expert/lookups.ts";
import { type Judgement, type StepContext, type StepResult, sendBack } from "../../expert/step.ts";
import { passedIds, runChecks } from "../../expert/testbed.ts";
import type { Fault } from "../../quality/result.ts";
import type { Tidier } from "../../quality/tidy.ts";
import { type Settled, settle } from "../../testing/flaky.ts";
import { failures } from "../../testing/report.ts";
import { hasTestName } from "../../testing/sides.ts";
import type { Settle, Testbed, TestRun } from "../../testing/testbed.ts";
import { gist } from "../../text/shorten.ts";
import { firstLine } from "../../text/wording.ts";
import { excusedIn, type SuiteRun, suiteFaults } from "./judge.ts";
import type { QualityChecks } from "./quality.ts";

/** Everything that gate 5 runs. No tree is tried twice in a row. */
export class SuiteRuns {
  private last?: { tree: string; suiteRun: SuiteRun };
  /** The head without QA's files, and with generated files up to date. */
  bare = "";
  bareRun?: SuiteRun;
  /** Tests that failed with QA's added, and then without them too. */
  unsteady: string[] = [];
  /** The other tests that QA's break. No other way to lay them out would mend that. */
  private broken: string[] = [];
  private readonly tasks: Task[];
  private readonly notes = new Map<string | undefined, ProofFinding>();

  constructor(
    private readonly context: StepContext,
    private readonly testbed: Testbed,
    private readonly quality: QualityChecks,
    private readonly tidier: Tidier,
  ) {
    this.tasks = tasksOf(context);
    for (const note of latest(context.unit, "verification")?.flaky ?? []) this.notes.set(note.test, note);
  }

  /** The tests that this and earlier rounds found to be flaky. */
  get flaky(): ProofFinding[] {
    return [...this.notes.values()];
  }

  /** What code alone finds wrong costs no model call, and whatever fails later is then down to QA's tests. */
  async withoutQa(head: string): Promise<Judgement | undefined> {
    const { quality } = this;
    if ((await quality.secrets(head)).length > 0) return this.rejection([]);
    await quality.dependencies(head);
    // A merge of tasks or of the base can leave stale what each side had generated.
    const tree = await this.tidier.generate(head);
    this.bare = tree;
    const suite = await quality.suiteWithCoverage(
      tree,
      (run) => this.holds(run),
      async (...runs) => (await this.settle(tree, runs)).run,
    );
    await quality.commands(tree, this.holds(suite) && this.stepsPass);
    const suiteRun = await this.complete(tree, suite);
    this.bareRun = suiteRun;
    const faults = suiteFaults(suiteRun);
    if (this.holds(suite)) {
      await quality.running(tree);
      await quality.pages(tree);
    }
    return this.rejection(faults.length > 0 ? faults : this.unrun(suite));
  }

  /** QA adds only tests, so coverage, packages and speed stand as they were measured. */
  async withQa(tree: string): Promise<SuiteRun> {
    [this.unsteady, this.broken] = [[], []];
    if (this.last?.tree === tree) return this.last.suiteRun;
    const suite = (await this.withOnlyQaRun(tree)) ?? (await this.whole(tree));
    const suiteRun = { ...(await this.complete(tree, suite)), unsteady: this.unsteady };
    this.last = { tree, suiteRun };
    if (this.holds(suite)) await this.quality.running(tree, ["e2e"]);
    return suiteRun;
  }

  /**
   * What the whole suite and the repository's checks say of a tree that some of QA's tests, `joining`, have joined.
   * Those that stay on the board need not pass them.
   */
  async checkJoined(tree: string, joining: string[]): Promise<string[]> {
    if (this.broken.length > 0) return this.broken;
    const suite = tree === this.bare && this.bareRun ? this.bareRun.suite : await this.whole(tree);
    const passed = passedIds({ ...suite, tests: suite.tests.filter(({ isUnlisted }) => !isUnlisted) });
    const faults = suiteFaults({ suite, checks: [], ...this.excused }).map(
      (fault) => `With your tests added: ${fault}`,
    );
    if (!this.holds({ ...suite, failedSteps: [] })) this.broken = faults;
    if (faults.length > 0) return faults;
    const unrun = joining.filter((id) => !passed.has(id));
    if (unrun.length > 0) return unrun.map((id) => `${id} does not run under the project's own test command.`);
    await this.quality.commands(tree, this.stepsPass);
    return this.quality.faults().map(({ text }) => text);
  }

  private async whole(tree: string): Promise<TestRun> {
    const { run } = await this.settle(tree, [await this.testbed.runTests(tree)]);
    // What still fails is QA's doing only if it holds without QA's tests.
    const { run: suite, failedOnBase } = await this.settle(tree, [run], this.bare);
    this.unsteady = failedOnBase.map(
      ({ id, message }) => `${id} fails now and then, without QA's tests too.\n${gist(message, 800)}`,
    );
    return suite;
  }

  /** The suite's run without QA's files, plus a run of those alone. Undefined where that may not tell the whole story. */
  private async withOnlyQaRun(tree: string): Promise<TestRun | undefined> {
    const { repository, state } = this.context;
    const before = this.bareRun?.suite;
    if (tree === this.bare) return before;
    const changes = await repository.changes(this.bare, tree);
    // A helper or a fixture may act on any test.
    const areNewTests = changes.every((change) => !change.before && hasTestName(change.path));
    if (!before || before.evidence || !areNewTests || tree === (await repository.treeOf(state.head))) return undefined;
    const files = changes.map(({ path }) => path);
    const own = await this.testbed.runTests(tree, files, 1, true);
    const heard = new Set([...own.tests, ...own.unloaded].map(({ file }) => file));
    if (own.trouble || heard.size !== files.length || !files.every((file) => heard.has(file))) return undefined;
    return {
      ...before,
      tests: [...before.tests, ...own.tests],
      unloaded: [...before.unloaded, ...own.unloaded],
      failedSteps: [...new Set([...before.failedSteps, ...own.failedSteps])],
      output: own.output,
    };
  }

  private async complete(tree: string, suite: TestRun): Promise<SuiteRun> {
    const criteria = this.tasks
      .flatMap((task) => task.criteria)
      .flatMap(({ id, check, command }) => (check === "command" && command ? [{ name: id, command }] : []));
    return { suite, checks: await runChecks(this.testbed, tree, criteria), ...this.excused };
  }

  /** Repeats what newly fails in the runs of `tree`, but for the files that `before` lacks. */
  private async settle(tree: string, runs: Parameters<Settle>, before = this.context.state.base.sha): Promise<Settled> {
    const { testbed, context } = this;
    const added = (await context.repository.changes(before, tree)).flatMap((change) =>
      change.before ? [] : change.path,
    );
    const suspects = new Map(runs.flatMap(failures).map((failure) => [failure.id, failure]));
    const old = [...suspects.values()].filter(
      ({ id, file }) => !this.excused.alreadyFailing.includes(id) && !added.includes(file),
    );
    const settled = await settle(old, { testbed, tree, runs }, { testbed, tree: before, runs: [] });
    for (const note of settled.flaky) this.notes.set(note.test, note);
    return settled;
  }

  /** Where a part of the test script is excused, a suite that holds does not show that a check in it has passed. */
  private get stepsPass(): boolean {
    return !this.context.state.scan?.baseline.proven?.failing;
  }

  private get excused(): ReturnType<typeof excusedIn> {
    return excusedIn(this.context.state);
  }

  private holds(suite: TestRun): boolean {
    return suiteFaults({ suite, checks: [], ...this.excused }).length === 0;
  }

  /** The developers' evidence that the whole suite leaves out. */
  private unrun(suite: TestRun): string[] {
    const passed = passedIds(suite);
    // A revision may rename or drop a test, so long as another shows the criterion.
    if (!this.context.expert) {
      const unshown = criteriaShownBy(this.context.state, (tests) => !tests.some((id) => passed.has(id)));
      return unshown.map(
        ({ id, text }) => `None of the tests cited for ${id} passes any more. Cite one that shows it: ${text}`,
      );
    }
    const counting = new Set(this.tasks.flatMap(({ criteria }) => criteria.map(({ id }) => id)));
    const cited = worksOf(this.context.state, this.tasks).flatMap(({ evidence }) =>
      evidence.flatMap(({ criterion, tests }) => (counting.has(criterion) ? tests : [])),
    );
    return [...new Set(cited)]
      .filter((id) => !passed.has(id))
      .map((id) => `${id} does not run under the project's own test command.`);
  }

  /** It names no `waivable` ids, by which a waiver would pass the gate: QA has yet to look. */
  private rejection(broken: string[]): Judgement | undefined {
    const faults = this.quality.faults();
    if (broken.length + faults.length === 0) return undefined;
    const reasons = [...broken, ...faults];
    if (broken.length > 0) return sendBack("BUG", "The change breaks the suite or a check", reasons);
    const failed = this.quality.results.filter(({ status }) => status === "failed").map(({ check }) => check);
    return sendBack("BUG", `The quality checks fail: ${failed.join(", ")}`, reasons, this.blamed(faults));
  }

  /** Undefined, which is the whole batch, unless every fault lies in some task's files. */
  private blamed(faults: Fault[]): string[] | undefined {
    const works = worksOf(this.context.state, this.tasks);
    const owners = faults.map(({ files = [] }) =>
      works.filter((work) => work.files.some((path) => files.includes(path))),
    );
    return owners.every(({ length }) => length > 0) ? [...new Set(owners.flat().map(({ task }) => task))] : undefined;
  }
}

/** A developer who answers a failed check with no change calls it a false alarm. To run it again would settle nothing. */
export function disputeOf(context: StepContext): StepResult | undefined {
  const { verdict, rounds } = context.unit;
  const { head, waivers } = context.state;
  // With no round counted, a person has resumed the run here.
  if (verdict?.passed !== false || verdict.signal !== "BUG" || verdict.subject !== head || !rounds.BUG)
    return undefined;
  const open = verdict.findings?.filter(({ id }) => !waivers.has(id)) ?? [];
  if (open.length < verdict.reasons.length) return undefined;
  const replies = developersSay(context, verdict.tasks);
  const problem = new Problem(
    "waiver",
    `${verdict.summary}. The developer changed nothing.`,
    "Waive what is a false alarm. Otherwise retry, which checks again and sends back what still fails.",
    [...verdict.reasons.map((reason) => firstLine(reason)), ...replies].join("\n"),
  );
  return { ending: { kind: "stop", ...stopFor(problem) } };
}
