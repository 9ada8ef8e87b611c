import { posix } from "node:path";
import type { StepNotRun } from "../domain/outputs/quality.ts";
import type { Recipe, RecipeCommand } from "../domain/outputs/recipe.ts";
import { findWeakened } from "../proof/shortcuts/weakened/find.ts";
import { SETTINGS_PATH, type Settings } from "../settings/schema.ts";
import { viewOf } from "../testing/ecosystems/index.ts";
import { checkIn } from "../testing/recipe/checks.ts";
import { comparesFiles, type Reached, reachedBy } from "../testing/recipe/follow.ts";
import { fromProgram, inFolder } from "../testing/script.ts";
import type { CommandOptions, Rewritten, Testbed } from "../testing/testbed.ts";
import type { View } from "../testing/view.ts";
import { some } from "../text/wording.ts";
import type { Change, Repository } from "../workspace/git/repository.ts";
import { isWarning, listed, newComplaints } from "./complaints.ts";
import { type Checked, type Fault, notRun, ran } from "./result.ts";

export type Check = Recipe["checks"][number];

export interface CommandSetting {
  testbed: Testbed;
  repository: Repository;
  base: string;
  /** Gate 0 has not run the checks there. */
  isUntried?: boolean;
}

const NOT_FOUND = 127;

/** What one command came to. */
interface Finding {
  summary: string;
  fault?: Fault;
  unrun?: StepNotRun["reason"];
}

export const textOf = ({ dir, text }: Pick<RecipeCommand, "dir" | "text">): string => inFolder(dir, text);

/** The recipe's checks. A setting that switches a writer off leaves CI's check of its work in place. */
export function checksOf({ checks }: Recipe, { format, generate }: Settings["conventions"]): Check[] {
  const kept = checks.filter(({ kind, source }) => {
    const own = kind === "format" ? format : kind === "generate" ? generate : undefined;
    return !own || (source.kind !== "manifest" && (kind === "format" || own === "none"));
  });
  const source = { kind: "settings" as const, file: SETTINGS_PATH, place: "conventions.generate" };
  return generate && generate !== "none" ? [...kept, { kind: "generate", text: generate, dir: ".", source }] : kept;
}

/** The repository's own checks, in one job. No command runs twice on one tree. */
export class CommandChecks {
  readonly all: Check[];
  private readonly runs = new Map<string, Promise<Rewritten>>();
  private readonly unrun = new Map<Check, Finding["unrun"]>();
  private baseView?: Promise<View>;

  constructor(
    readonly setting: CommandSetting,
    readonly conventions: Settings["conventions"] = {},
  ) {
    this.all = checksOf(setting.testbed.recipe, conventions);
  }

  get view(): Promise<View> {
    this.baseView ??= viewOf(this.setting.repository, this.setting.base);
    return this.baseView;
  }

  /** What CI does and could not be done here. */
  get stepsNotRun(): StepNotRun[] {
    const checks = [...this.unrun].flatMap(([{ text, dir, source }, reason]) =>
      reason && source.kind === "ci" ? { text, dir, reason, source } : [],
    );
    return [...checks, ...this.setting.testbed.recipe.leftOut];
  }

  /** The programs that a command starts, through the base's scripts. */
  async programsOf({ text, dir }: RecipeCommand): Promise<Reached[]> {
    return reachedBy(text, dir, await this.view).filter(({ isFollowed }) => !isFollowed);
  }

  /** `changes` is empty unless the command `writes`. A formatter needs no build. */
  run(command: string, tree: string, writes?: "format" | "generate", limit?: CommandOptions): Promise<Rewritten> {
    const { testbed } = this.setting;
    const key = JSON.stringify([command, tree, writes]);
    const run =
      this.runs.get(key) ??
      (writes
        ? testbed.rewrite(tree, command, { ...limit, withoutBuilds: writes === "format" })
        : testbed.runCommand(tree, command, limit).then((result) => ({ ...result, changes: [] })));
    this.runs.set(key, run);
    return run;
  }

  /** Those of a writer's changes to files that it leaves alone on the base. */
  async newlyStale(command: string, writes: "format" | "generate", changes: Change[]): Promise<Change[]> {
    if (changes.length === 0) return [];
    const onBase = await this.run(command, this.setting.base, writes);
    return changes.filter(({ path }) => !onBase.changes.some((change) => change.path === path));
  }

  /** `suiteHolds` says that the test script has just passed on the tree, with whatever else it runs. */
  async check(kind: Check["kind"], tree: string, suiteHolds: boolean): Promise<Checked> {
    const findings: Finding[] = [];
    for (const check of this.all.filter((one) => one.kind === kind)) {
      const finding = await this.judge(check, tree, suiteHolds);
      this.unrun.set(check, finding.unrun);
      findings.push(finding);
    }
    if (findings.length === 0) return notRun(kind, `No command was found, and commands.${kind} is not set.`);
    const summary = findings.map((finding) => finding.summary).join(" ");
    const faults = findings.flatMap(({ fault }) => fault ?? []);
    return findings.every(({ unrun }) => unrun) ? notRun(kind, summary) : ran(kind, summary, faults);
  }

  /** What those of the checks find which end within `seconds`. A linter's new warnings count, though they fail no gate. */
  async quickFaults(checks: Check[], tree: string, seconds: number): Promise<Fault[]> {
    const faults: Fault[] = [];
    for (const check of checks) {
      const { timedOut } = await this.runCheck(check, tree, { seconds });
      if (timedOut) continue;
      const fault = (await this.judge(check, tree, false)).fault ?? (await this.newWarnings(check, tree));
      if (fault) faults.push(fault);
    }
    return faults;
  }

  private async newWarnings(check: Check, tree: string): Promise<Fault | undefined> {
    if (check.kind !== "lint") return undefined;
    const { repository, base } = this.setting;
    const [changed, { output: after }] = [await repository.changedPaths(base, tree), await this.runCheck(check, tree)];
    const since = (before: string) => newComplaints({ before, after }, changed, check.dir).filter(isWarning);
    const fresh = since("").length > 0 ? since((await this.runCheck(check, base)).output) : [];
    return fresh.length > 0 ? { text: `${textOf(check)} has new warnings:\n${listed(fresh)}` } : undefined;
  }

  private runCheck(check: Check, tree: string, limit?: CommandOptions): Promise<Rewritten> {
    return this.run(textOf(check), tree, writingKind(check), { ...limit, ownBuild: check.text });
  }

  private async judge(check: Check, tree: string, suiteHolds: boolean): Promise<Finding> {
    const { repository, base } = this.setting;
    const [command, writes] = [textOf(check), writingKind(check)];
    const programs = await this.programsOf(check);
    if (suiteHolds && (await this.ranWithTests(check, programs)))
      return { summary: `${command} passed, as a part of the test script.` };

    const { exitCode, output, timedOut, changes } = await this.runCheck(check, tree);
    const failure = (detail: string, files?: string[]): Finding => ({
      summary: `${command} failed.`,
      fault: { text: `The command for ${check.kind} fails: ${command}\n${detail}`, identity: [command], files },
    });
    const missing: Finding = { summary: `${command} needs a program that is not installed.`, unrun: "missing" };
    // `test -z "$(gofmt -l .)"` passes where there is no gofmt.
    const absent = /sh: (?:(?:line )?\d+: )?(\S+): (?:command )?not found/.exec(output)?.[1];
    if (exitCode === 0) {
      if (absent && programs.some(({ words }) => fromProgram(words)[0] === absent) && !command.includes("||"))
        return missing;
      const { doubt } = check.kind === "lint" ? await findWeakened(repository, base, tree) : {};
      const asItWas = doubt && (await this.runCheck(check, doubt.tree));
      if (asItWas?.exitCode && (await this.runCheck(check, base)).exitCode === 0)
        return failure(
          `It passes only because its settings changed. With the old ones:\n${asItWas.output.slice(-3_000)}`,
          doubt?.files,
        );
      const stale = writes ? (await this.newlyStale(command, writes, changes)).map(({ path }) => path) : [];
      return stale.length > 0 ? failure(`It changes ${some(stale)}.`, stale) : { summary: `${command} passed.` };
    }

    const tail = `${output.slice(-3_000)}${timedOut ? "\n(timed out)" : ""}`;
    // Gate 0 has seen a configured command pass on the base.
    if (check.source.kind === "settings" && !writes && !this.setting.isUntried) return failure(tail);
    const isOld = check.source.kind !== "manifest" || (await checkIn(await this.view, check.kind))?.text === check.text;
    const before = isOld ? await this.runCheck(check, base) : undefined;
    if (exitCode === NOT_FOUND && before?.exitCode !== 0) return missing;
    if (!before || before.exitCode === 0) return failure(tail);
    const changed = before.timedOut ? [] : await repository.changedPaths(base, tree);
    const fresh = newComplaints({ before: before.output, after: output }, changed, check.dir).filter(
      (one) => !isWarning(one),
    );
    if (fresh.length === 0)
      return { summary: `${command} fails before the change too, and says nothing new of its files.`, unrun: "base" };
    const detail = `It fails without the change too. Mend only what is new:\n${listed(fresh)}`;
    return failure(detail, [...new Set(fresh.map(({ file }) => file))]);
  }

  /** What a writer has changed does not show in a run of the tests. */
  private async ranWithTests(check: Check, programs: Reached[]): Promise<boolean> {
    const { prepare, test } = this.setting.testbed.recipe;
    const isSilent =
      writingKind(check) && !programs.some(({ words }) => comparesFiles(words.join(" ")) || words.includes("--check"));
    if (isSilent || programs.length === 0) return false;
    const keyOf = ({ dir, words }: Reached): string => `${posix.normalize(dir)} ${words.join(" ")}`;
    const done = (await Promise.all([...prepare, ...test].map((command) => this.programsOf(command))))
      .flat()
      .map(keyOf);
    return programs.every((program) => done.includes(keyOf(program)));
  }
}

/** These pass only if they leave the files as they are, as CI's `git diff --exit-code` would say. */
function writingKind({ kind }: Check): "format" | "generate" | undefined {
  return kind === "format" || kind === "generate" ? kind : undefined;
}
