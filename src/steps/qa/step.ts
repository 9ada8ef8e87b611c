import { z } from "zod";
import { defineTool } from "../../agent/tool.ts";
import { FOLDERS, PLUGIN_PAGES } from "../../domain/folders.ts";
import { Bug } from "../../domain/outputs/finding.ts";
import { Evidence, type OutputOf } from "../../domain/outputs/outputs.ts";
import { at, Text } from "../../domain/outputs/plan.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { saveChanges } from "../../expert/drafts.ts";
import { countLines, locationsIn } from "../../expert/judging/citations.ts";
import { latest, planOf, tasksOf, worksOf } from "../../expert/lookups.ts";
import { reject, type Step, type StepContext } from "../../expert/step.ts";
import { passedIds, testbedFor } from "../../expert/testbed.ts";
import { boardTool, snapshotOf, writingTools } from "../../expert/tools.ts";
import { qualityTable } from "../../report/sections/quality.ts";
import { code, inline } from "../../text/escape.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { firstLine } from "../../text/wording.ts";
import { readBlobs } from "../../workspace/git/blobs.ts";
import type { Edit } from "../../workspace/git/repository.ts";
import { testsMessage } from "../shared/commits.ts";
import { listed, unitPages } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { briefFor } from "./brief.ts";
import { judgeVerification, withdrawnBugs } from "./judge.ts";
import { QualityChecks } from "./quality.ts";
import { disputeOf, SuiteRuns } from "./suite-runs.ts";
import { blindView, type View } from "./view.ts";

const Result = z.object({
  evidence: z.array(Evidence),
  bugs: z.array(Bug).default([]),
  violations: z.array(Text).default([]),
  settled: z.array(z.object({ doubt: z.number(), justified: z.boolean(), why: Text })).default([]),
  ...remarkFields,
});

// The developer's report and the reviewer's both quote the developer's tests, and a plugin's gate may.
const HIDDEN_FOLDERS = [FOLDERS["4-tdd"].folder, FOLDERS["6-review"].folder, PLUGIN_PAGES];
const MAX_TEST_BYTES = 1_000_000;

type Verification = OutputOf<"verification">;
const NOTHING_YET: Verification = {
  kind: "verification",
  evidence: [],
  bugs: [],
  checks: [],
  passed: 0,
  withdrawn: [],
  files: [],
};

export const qa: Step = {
  async run(context) {
    const { repository, state } = context;
    const tasks = tasksOf(context);
    const disputed = disputeOf(context);
    if (disputed) return disputed;
    const { testbed, shell, seconds } = await testbedFor(context);
    const view = await blindView(context, testbed, tasks);
    const earlier = latest(context.unit, "verification");
    const unjudged = { ...NOTHING_YET, ...earlier };

    const quality = new QualityChecks(context, testbed);
    const runs = new SuiteRuns(context, testbed, quality);
    const broken = await runs.withoutQa(view.bare);
    if (broken) {
      const found = quality.faults("secrets").map(({ id, text }) => ({ id: `${id}`, text: firstLine(text) }));
      const exposed = [...(earlier?.exposed ?? []), ...found];
      return { ending: broken, output: { ...unjudged, quality: quality.results, exposed, flaky: runs.flaky } };
    }

    const workingCopy = await testbed.openWorkingCopy(view.tree);
    const refuse = (path: string): string | null => {
      if (view.taken.has(path))
        return `${path} is not yours to change. Put your tests in a new file with another name.`;
      return testbed.sideOf(path) === "tests" ? null : `${path} is not a test file, and you write only tests.`;
    };
    const mayWrite = (path: string): boolean => refuse(path) === null;
    const doubts = worksOf(state, tasks).flatMap((work) => work.doubts);
    const withFiles = (files: Verification["files"]): Promise<string> =>
      repository.edit(
        view.bare,
        files.map(({ path, ...entry }): [string, Edit] => [path, entry]),
      );
    context.saveWith(async () => {
      const tree = await withFiles(await ownFiles(context, view, await workingCopy.snapshot(), mayWrite));
      return saveChanges(context, await repository.changes(state.head, tree));
    });
    return consult(context, {
      prompt: promptOf(context, "qa-tester"),
      brief: await briefFor(context, testbed, tasks, view, doubts),
      tools: [
        ...writingTools(workingCopy, refuse, shell, seconds),
        defineTool({
          name: "read_change",
          description: "Read the developer's change, without its tests.",
          input: z.object({}),
          run: async () => cutAtLine(view.diff, 30_000),
        }),
        boardTool(context, HIDDEN_FOLDERS),
      ],
      result: Result,
      async judge({ evidence, bugs, violations, settled }) {
        const written = await snapshotOf(workingCopy);
        const changed = await repository.changedPaths(view.tree, written);
        const refusals = changed.flatMap((path) => refuse(path) ?? []);
        if (refusals.length > 0)
          return reject(
            "QA changed more than its own tests",
            refusals.map((why) => `${why} Undo that change.`),
          );

        const files = await ownFiles(context, view, written, mayWrite);
        const sizes = await repository.sizes(files);
        if (files.reduce((sum, { sha }) => sum + (sizes.get(sha) ?? 0), 0) > MAX_TEST_BYTES) {
          return reject("QA's tests are too large", [
            `Your files come to more than ${MAX_TEST_BYTES} bytes. Generate large inputs in the test.`,
          ]);
        }
        const tree = await withFiles(files);
        const secrets = await quality.secrets(tree);
        if (secrets.length > 0) return reject("QA's tests hold what looks like a secret", secrets);
        const suiteRun = await runs.withQa(tree);
        const failedChecks = quality.faults().map(({ text }) => text);
        const lines = await countLines(repository, tree, locationsIn(evidence));
        const criteria = tasks.flatMap((task) => task.criteria);
        const present = planOf(state)
          .requirements.filter(({ status }) => status === "present")
          .map(({ id }) => id);
        const inChange = new Set(await repository.changedPaths(state.base.sha, tree));
        const mustCite = new Map(
          criteria.filter(({ requirement }) => !present.includes(requirement)).map(({ id }) => [id, inChange]),
        );
        const message = testsMessage(state, tasks);
        const textOf = await readBlobs(repository, files);
        const shown = files.map((file) => ({ path: file.path, content: `${textOf(file)}` }));
        const checks = suiteRun.checks.map(({ name, command, passed }) => ({ name, command, passed }));
        return {
          head:
            tree === (await repository.treeOf(state.head))
              ? undefined
              : await repository.commit(tree, state.head, message),
          output: {
            kind: "verification",
            evidence,
            bugs,
            checks,
            quality: quality.results,
            exposed: earlier?.exposed,
            flaky: runs.flaky,
            passed: passedIds(suiteRun.suite).size,
            files,
            withdrawn: withdrawnBugs(earlier, bugs, suiteRun),
          },
          ending: judgeVerification(
            { criteria, evidence, bugs, violations, files: shown, lines, doubts, settled, mustCite },
            suiteRun,
            { results: quality.results, faults: failedChecks },
          ),
        };
      },
    });
  },

  render(state, unit) {
    const output = latest(unit, "verification");
    const evidenceLine = ({ criterion, tests, location }: Evidence): string =>
      `${inline(criterion)}: ${[...tests, ...(location ? [at(location)] : [])].map(code).join(", ")}`;
    const bugLine = ({ priority, title, steps, expected, actual }: Bug): string =>
      `**${priority}** ${inline(`${title}. Steps: ${steps} Expected: ${expected} Actual: ${actual}`)}`;
    const checkLine = ({ name, command, passed }: Verification["checks"][number]): string =>
      `${name}, ${code(command)}: ${passed ? "passed" : "failed"}`;
    return unitPages("Verification", state, unit, [
      listed("Evidence", output?.evidence, evidenceLine),
      listed("Bugs", output?.bugs, bugLine),
      listed("Commands", output?.checks, checkLine),
      listed("Flaky tests", output?.flaky, ({ message }) => inline(message)),
      output?.quality?.length && `## Quality checks\n\n${qualityTable(output.quality)}`,
    ]);
  },
};

/** QA's own files as they stand in `written`. */
async function ownFiles(
  { repository }: StepContext,
  view: View,
  written: string,
  mayWrite: (path: string) => boolean,
): Promise<Verification["files"]> {
  const changed = (await repository.changedPaths(view.tree, written)).filter(mayWrite);
  const entries = await repository.files(written);
  return [...new Set([...view.ownFiles, ...changed])].flatMap((path) => {
    const entry = entries.get(path);
    return entry ? { path, ...entry } : [];
  });
}
