import type { CheckName } from "../../domain/flow.ts";
import { distinct } from "../../domain/lists.ts";
import { nameOf } from "../../domain/outputs/pages.ts";
import { owesRed, type Task } from "../../domain/outputs/plan.ts";
import type { QualityResult, StepNotRun } from "../../domain/outputs/quality.ts";
import { CHECK_KINDS } from "../../domain/outputs/recipe.ts";
import { isWanted } from "../../expert/checks.ts";
import { findingId } from "../../expert/judging/allowances.ts";
import { generatedFiles, planOf, productOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import type { CommandChecks, CommandSetting } from "../../quality/commands.ts";
import { checkCoverage, linesToCover, outOfSight, startsProcess } from "../../quality/coverage.ts";
import { checkDependencies } from "../../quality/dependencies.ts";
import { checkPages } from "../../quality/pages/check.ts";
import { type Checked, type Fault, notRun } from "../../quality/result.ts";
import {
  checkRunning,
  RUNNING_CHECKS,
  type RunningCheck,
  type RunningSetting,
  unconfigured,
} from "../../quality/running.ts";
import { checkSecrets } from "../../quality/secrets.ts";
import type { Settle, Testbed, TestRun } from "../../testing/testbed.ts";
import { firstLine } from "../../text/wording.ts";

const SHOWN_FAULTS = 20;

/** The quality checks of one attempt at gate 5. Each covers the whole change, and keeps its latest result. */
export class QualityChecks {
  /** The changed lines that the suite was seen not to run. */
  readonly missed = new Map<string, number[]>();
  private readonly checked = new Map<CheckName, Checked>();

  constructor(
    private readonly context: StepContext,
    private readonly testbed: Testbed,
    private readonly own: CommandChecks,
  ) {}

  /** Every check of the pack, in its order. Formatting and generated files are listed only where the repository has them, and pages where the plan does. */
  get results(): QualityResult[] {
    const { state, settings } = this.context;
    return state.definition.checks
      .filter((check) => this.applies(check))
      .map((check) => {
        const why = settings.quality.skip.includes(check)
          ? "quality.skip switches it off."
          : "Another fault comes first.";
        const { faults, ...result } = this.checked.get(check) ?? notRun(check, why);
        const isWaived = faults.length > 0 && faults.every((fault) => state.waivers.has(`${idOf(fault)}`));
        if (isWaived) return { ...result, status: "waived" };
        const places = this.faults(check).flatMap((fault) => fault.places ?? []);
        return places.length > 0 ? { ...result, places: places.slice(0, SHOWN_FAULTS) } : result;
      });
  }

  /** The secrets that are on the work branch already. */
  get exposed(): { id: string; text: string }[] {
    return this.faults("secrets").map(({ id, text }) => ({ id: `${id}`, text: firstLine(text) }));
  }

  get stepsNotRun(): StepNotRun[] | undefined {
    const steps = this.own.stepsNotRun;
    return steps.length > 0 ? steps : undefined;
  }

  /** What nobody has waived, each with the id by which they could. */
  faults(only?: CheckName): (Fault & { id?: string })[] {
    const open = [...this.checked.values()]
      .filter(({ check }) => check === (only ?? check))
      .flatMap(({ faults }) =>
        faults
          .map((fault) => ({ ...fault, id: idOf(fault) }))
          .filter(({ id }) => !id || !this.context.state.waivers.has(id))
          .slice(0, SHOWN_FAULTS),
      );
    // A product that does not start is one fault, however many checks it stops.
    return [...new Map(open.map((fault) => [fault.text, fault])).values()];
  }

  /** Comes before anything runs, since a linter or a failing test may print the line that holds one. */
  async secrets(tree: string): Promise<(Fault & { id?: string })[]> {
    const { repository, state } = this.context;
    if (this.wants("secrets"))
      this.keep(await checkSecrets(repository, await repository.changes(state.base.sha, tree)));
    return this.faults("secrets");
  }

  /** Comes before the change has run, while the network may still be used. */
  async dependencies(tree: string): Promise<void> {
    const { severity } = this.context.settings.quality;
    if (this.wants("dependencies")) this.keep(await checkDependencies(this.setting, tree, severity));
  }

  /** Runs the whole suite, and takes coverage from that same run. */
  async suiteWithCoverage(tree: string, holds: (run: TestRun) => boolean, settle: Settle): Promise<TestRun> {
    const { repository, state, settings } = this.context;
    if (!this.wants("coverage")) return settle(await this.testbed.runTests(tree));
    const exempt = filesOwingNoTest(state);
    const changes = await repository.changes(state.base.sha, tree);
    const source = changes.filter(({ path }) => this.testbed.sideOf(path) === "source" && !exempt.has(path));
    const lines = await linesToCover(repository, source);
    const run = await (lines.size > 0
      ? this.testbed.measure(tree, [...lines.keys()], holds, settle)
      : settle(await this.testbed.runTests(tree)));
    if (!holds(run)) return run;
    const { executed } = run;
    const unseen = executed ? [...lines.keys()].filter((path) => !executed.get(path)?.size) : [];
    const isTest = (path: string): boolean => this.testbed.sideOf(path) === "tests";
    const hidden = await outOfSight(repository, tree, unseen, isTest);
    for (const [path, numbers] of executed ? lines : []) {
      const unrun = numbers.filter((line) => !executed?.get(path)?.has(line));
      if (unrun.length > 0 && !hidden.includes(path)) this.missed.set(path, unrun);
    }
    const without = (files: string[]): Checked => checkCoverage(lines, executed, settings.quality.coverage, files);
    const gaps = without(hidden).faults.flatMap(({ files = [] }) => files);
    const tests = changes.map(({ path }) => path).filter(isTest);
    // The change's own tests may reach the rest of a file where no runner looks.
    const isApart = gaps.length > 0 && (await startsProcess(repository, tree, tests, isTest));
    this.keep(without(isApart ? [...hidden, ...gaps] : hidden));
    return run;
  }

  async commands(tree: string, suiteHolds: boolean): Promise<void> {
    for (const check of CHECK_KINDS.filter((name) => this.applies(name) && isWanted(this.context, name)))
      this.keep(await this.own.check(check, tree, suiteHolds));
  }

  async running(tree: string, checks: readonly RunningCheck[] = RUNNING_CHECKS): Promise<void> {
    const { report } = this.context;
    const setting = this.runningSetting;
    const ready: RunningCheck[] = [];
    for (const check of checks.filter((name) => this.wants(name))) {
      const why = unconfigured(check, setting);
      if (why) this.keep(notRun(check, why));
      else ready.push(check);
    }
    if (ready.length > 0) report({ kind: "note", text: `Checking the product: ${ready.join(", ")}` });
    for (const result of await checkRunning(ready, setting, tree)) this.keep(result);
  }

  /** Takes the pages of every task that is built, before and after. */
  async pages(tree: string): Promise<void> {
    if (!this.applies("pages") || !this.wants("pages")) return;
    const pages = distinct(
      this.built.flatMap(({ pages = [] }) => pages),
      nameOf,
    );
    this.context.report({ kind: "note", text: "Taking the pages, before and after" });
    const isFixWithNoRed = this.context.state.flow === "bug" && this.built[0]?.kind === "untestable";
    this.keep(await checkPages(pages, this.runningSetting, tree, isFixWithNoRed));
  }

  private get built(): Task[] {
    const { state } = this.context;
    return planOf(state).tasks.filter(({ id }) => accepted(state, "work").some(({ task }) => task === id));
  }

  private get runningSetting(): CommandSetting & RunningSetting {
    const { state, settings } = this.context;
    return {
      ...this.setting,
      product: productOf(state, settings),
      e2e: settings.commands.e2e,
      quality: settings.quality,
      whole: this.built.length === planOf(state).tasks.length,
    };
  }

  private get setting(): CommandSetting {
    return this.own.setting;
  }

  private applies(check: CheckName): boolean {
    if (check === "pages") return planOf(this.context.state).tasks.some(({ pages }) => pages?.length);
    return (check !== "format" && check !== "generate") || this.own.all.some(({ kind }) => kind === check);
  }

  /** What could not run on the developer's tree will not run once QA has added tests. */
  private wants(check: CheckName): boolean {
    return isWanted(this.context, check) && (check === "secrets" || this.checked.get(check)?.status !== "not-run");
  }

  private keep(result: Checked): void {
    this.checked.set(result.check, result);
  }
}

function idOf({ identity }: Fault): string | undefined {
  return identity && findingId(...identity);
}

/** The files changed only by tasks that owe no test, and so may have no test file to put one in. */
function filesOwingNoTest(state: State): Set<string> {
  const owing = new Set(planOf(state).tasks.flatMap((task) => (owesRed(task) ? task.id : [])));
  // A revision owes them once it has changed behaviour.
  for (const { task, commits } of accepted(state, "work"))
    if (commits.some(({ phase }) => phase === "red")) owing.add(task);
  const filesOf = (owes: boolean): string[] =>
    accepted(state, "work").flatMap(({ task, files }) => (owing.has(task) === owes ? files : []));
  const tested = new Set(filesOf(true));
  return new Set([...filesOf(false).filter((path) => !tested.has(path)), ...generatedFiles(state)]);
}
