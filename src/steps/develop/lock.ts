import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
import { Text } from "../../domain/outputs/plan.ts";
import { describeRun, editedTests } from "../../expert/test-results.ts";
import { inlineChanges, inlineEdits } from "../../proof/inline-tests.ts";
import { redRun } from "../../proof/red.ts";
import { readSource } from "../../proof/source.ts";
import type { Tidier } from "../../quality/tidy.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { some } from "../../text/wording.ts";
import { applied } from "../../workspace/git/changes.ts";
import type { Edit, Repository } from "../../workspace/git/repository.ts";

const MAX_REOPENINGS = 2;

interface Workplace {
  repository: Repository;
  testbed: Testbed;
  /** The commit that the working copy was opened on. */
  start: string;
  tidier: Tidier;
  failingOnBase?: string[];
  /** The working copy's files, formatted and generated. */
  snapshot(): Promise<string>;
  /** Why a tree may not be committed, if there is a reason. */
  faultsOf(tree: string): Promise<string[]>;
}

/** Test-first, enforced: the harness sees the tests fail, and from then on they cannot change. */
export class TestLock {
  /** The tree in which the tests were last seen to fail. */
  red: string | undefined;
  locked = false;
  private offered = false;
  readonly reopenings: string[] = [];

  constructor(private readonly place: Workplace) {}

  /** Tests were offered for locking, and none ever failed. */
  get sawOnlyPasses(): boolean {
    return this.offered && !this.red;
  }

  /** Carries on from an attempt that was cut short. */
  restore(red: string | undefined, locked: boolean, reopenings: string[]): void {
    this.red = red;
    this.locked = locked;
    this.reopenings.push(...reopenings);
  }

  guards(path: string): boolean {
    return this.locked && this.isTest(path);
  }

  /** The files whose tests differ from the locked ones. A command can edit what the file tools would refuse. */
  async tampered(tree: string): Promise<string[]> {
    if (!this.red) return [];
    const { tidier } = this.place;
    const edited = (await this.testEdits(this.red, tree)).flatMap(([path]) =>
      tidier.generated().includes(path) ? [] : path,
    );
    const same = await tidier.onlyReformatted(this.red, tree, edited);
    return edited.filter((path) => !same.includes(path));
  }

  tools(): Tool[] {
    return [
      defineTool({
        name: "lock_tests",
        description: "Run your new tests and, if some fail other than on a snapshot, lock them as the red commit.",
        input: z.object({}),
        isMilestone: true,
        run: () => this.lock(),
      }),
      defineTool({
        name: "reopen_tests",
        description: "Unlock your tests because one is wrong. Call lock_tests again afterwards.",
        input: z.object({ reason: Text }),
        run: async ({ reason }) => this.reopen(reason),
      }),
    ];
  }

  private async lock(): Promise<string> {
    if (this.locked) throw new ToolError("The tests are already locked.");
    const { repository, testbed, start, failingOnBase = [] } = this.place;
    const now = await this.place.snapshot();
    // After a reopening the source is already written, so the mended tests face the source of the first red.
    const tree = this.red ? await repository.edit(this.red, await this.testEdits(this.red, now)) : now;
    const faults = await this.place.faultsOf(tree);
    if (faults.length > 0) throw new ToolError(faults.join("\n"));

    const { run, failing, hangs } = await redRun(testbed, repository, { base: start, head: tree });
    const account = describeRun(run, await editedTests(repository, start, tree, run), failingOnBase);
    const changed = await repository.changedPaths(start, tree);
    if (!changed.some((path) => this.isTest(path)) && run.cause === "no-tests") {
      const advice = "Add a test to a file that the runner collects, which may read what you have written.";
      throw new ToolError(`None of the changed files (${some(changed)}) counts as a test. ${advice}`);
    }
    const unloaded = run.unloaded.filter(({ file }) => changed.includes(file) || !failingOnBase.includes(file));
    if ((run.trouble && !hangs) || unloaded.length > 0) {
      throw new ToolError(
        `The tests must load and run to the end. Add an empty stub for anything new that they import.\n${account}`,
      );
    }
    if (failing.length === 0 && run.tests.some(({ status, snapshot }) => status === "failed" && snapshot)) {
      const advice = "Keep those, and add at least one test with a plain assertion that fails.";
      throw new ToolError(`Only snapshots fail, and a snapshot never counts as red. ${advice}\n${account}`);
    }
    if (failing.length === 0 && !hangs) {
      // With the source already changed, passing says nothing about the code as it was.
      this.offered ||= await this.onlyTestsDiffer(start, tree);
      const advice = "If you have already written the source, put it back as it was until the tests are locked.";
      throw new ToolError(`No new test fails, so none shows that the change is needed. ${advice}\n${account}`);
    }
    this.red = tree;
    this.locked = true;
    return `Locked. Now write the source.\n${account}`;
  }

  private reopen(reason: string): string {
    if (!this.locked) return "The tests are not locked, so they can be edited as it is.";
    if (this.reopenings.length === MAX_REOPENINGS) {
      throw new ToolError("The tests have been reopened twice. Make them pass as they are, or call `blocked`.");
    }
    this.reopenings.push(reason);
    this.locked = false;
    return "Unlocked. Mend the tests, then call lock_tests. Your source can stay as it is.";
  }

  /** What gives `from` the tests of `to`, those inside source files too. */
  private async testEdits(from: string, to: string): Promise<[path: string, edit: Edit][]> {
    const { repository, testbed } = this.place;
    const files = (await repository.changes(from, to)).filter(({ path }) => this.isTest(path));
    return [...applied(files), ...inlineEdits(await inlineChanges(repository, testbed, [from, to]))];
  }

  private async onlyTestsDiffer(from: string, to: string): Promise<boolean> {
    const { repository } = this.place;
    const withoutThem = await repository.edit(to, await this.testEdits(to, from));
    return (await readSource(repository, await repository.changes(from, withoutThem))).edits.length === 0;
  }

  // These snapshots are recorded after green. No runner marks a failure on an .ambr or .golden file as a snapshot's,
  // so it counts as red, and the file that it was red against must not change.
  private isTest(path: string): boolean {
    return this.place.testbed.sideOf(path) === "tests" && !/\.snap(shot)?$/.test(path);
  }
}
