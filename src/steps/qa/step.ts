import { z } from "zod";
import { defineTool } from "../../agent/tool.ts";
import { editTools, readTools, runTool } from "../../agent/tools/index.ts";
import { page } from "../../blackboard/pages.ts";
import { Bug } from "../../domain/finding.ts";
import { FOLDERS, PLUGIN_PAGES } from "../../domain/folders.ts";
import { Evidence, type OutputOf } from "../../domain/outputs.ts";
import { at, Text } from "../../domain/plan.ts";
import { readBlobs } from "../../proof/blobs.ts";
import { qualityTable } from "../../report/quality.ts";
import { code, inline } from "../../report/text.ts";
import type { Edit } from "../../workspace/repository.ts";
import { commitMessage } from "../shared/commits.ts";
import { saveChanges } from "../shared/drafts.ts";
import { consult, remarkFields } from "../shared/expert/consult.ts";
import { boardTool, snapshotOf, testTool } from "../shared/expert/tools.ts";
import { countLines } from "../shared/judging/citations.ts";
import { labFor, passedIds } from "../shared/lab.ts";
import { latest, planOf, tasksOf, worksOf } from "../shared/lookups.ts";
import { listed, unitIndex, verdictLine } from "../shared/pages.ts";
import { cutAtLine } from "../shared/shorten.ts";
import { promptOf } from "../shared/templates.ts";
import { reject, type Step, type StepContext } from "../step.ts";
import { briefFor } from "./brief.ts";
import { judgeVerification, withdrawnBugs } from "./judge.ts";
import { QualityChecks } from "./quality.ts";
import { disputeOf, Trials } from "./trial.ts";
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
    const { lab, shell, seconds } = await labFor(context);
    const view = await blindView(context, lab, tasks);
    const earlier = latest(context.unit, "verification");
    const unjudged = { ...NOTHING_YET, ...earlier };

    const quality = new QualityChecks(context, lab);
    const trials = new Trials(context, lab, quality);
    const broken = await trials.withoutQa(view.bare);
    if (broken) {
      const found = quality.faults("secrets").map(({ id, text }) => ({ id: `${id}`, text: `${text.split("\n", 1)}` }));
      const exposed = [...(earlier?.exposed ?? []), ...found];
      return { ending: broken, output: { ...unjudged, quality: quality.results, exposed, flaky: trials.flaky } };
    }

    const desk = await lab.openDesk(view.tree);
    const refuse = (path: string): string | null => {
      if (view.taken.has(path))
        return `${path} is not yours to change. Put your tests in a new file with another name.`;
      return lab.sideOf(path) === "tests" ? null : `${path} is not a test file, and you write only tests.`;
    };
    const mayWrite = (path: string): boolean => refuse(path) === null;
    const doubts = worksOf(state, tasks).flatMap((work) => work.doubts);
    const withFiles = (files: Verification["files"]): Promise<string> =>
      repository.edit(
        view.bare,
        files.map(({ path, ...entry }): [string, Edit] => [path, entry]),
      );
    context.saveWith(async () => {
      const tree = await withFiles(await ownFiles(context, view, await desk.snapshot(), mayWrite));
      return saveChanges(context, await repository.changes(state.head, tree));
    });
    return consult(context, {
      prompt: promptOf(context, "qa-tester"),
      brief: await briefFor(context, lab, tasks, view, doubts),
      tools: [
        ...readTools(desk),
        ...editTools(desk, refuse),
        runTool(desk, shell, seconds),
        testTool(desk),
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
        const written = await snapshotOf(desk);
        const changed = (await repository.changes(view.tree, written)).map(({ path }) => path);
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
        const trial = await trials.withQa(tree);
        const failedChecks = quality.faults().map(({ text }) => text);
        const lines = await countLines(
          repository,
          tree,
          evidence.flatMap(({ location }) => location ?? []),
        );
        const criteria = tasks.flatMap((task) => task.criteria);
        const present = planOf(state)
          .requirements.filter(({ status }) => status === "present")
          .map(({ id }) => id);
        const inChange = new Set((await repository.changes(state.base.sha, tree)).map(({ path }) => path));
        const mustCite = new Map(
          criteria.filter(({ requirement }) => !present.includes(requirement)).map(({ id }) => [id, inChange]),
        );
        const message = commitMessage(state, `Add QA's tests: ${tasks.map(({ title }) => title).join("; ")}`);
        const texts = await readBlobs(repository, files);
        const shown = files.map(({ path, sha }) => ({ path, content: `${texts.get(sha)}` }));
        const checks = trial.checks.map(({ name, command, passed }) => ({ name, command, passed }));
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
            flaky: trials.flaky,
            passed: passedIds(trial.suite).size,
            files,
            withdrawn: withdrawnBugs(earlier, bugs, trial),
          },
          ending: judgeVerification(
            { criteria, evidence, bugs, violations, files: shown, lines, doubts, settled, mustCite },
            trial,
            { results: quality.results, faults: failedChecks },
          ),
        };
      },
    });
  },

  render(state, unit) {
    const output = latest(unit, "verification");
    const evidence = output?.evidence.map(
      ({ criterion, tests, location }) =>
        `${inline(criterion)}: ${[...tests, ...(location ? [at(location)] : [])].map(code).join(", ")}`,
    );
    const bugs = output?.bugs.map(
      (bug) =>
        `**${bug.priority}** ${inline(`${bug.title}. Steps: ${bug.steps} Expected: ${bug.expected} Actual: ${bug.actual}`)}`,
    );
    const checks = output?.checks.map(
      ({ name, command, passed }) => `${name}, ${code(command)}: ${passed ? "passed" : "failed"}`,
    );
    const report = page(
      unit.key,
      verdictLine(unit),
      listed("Evidence", evidence),
      listed("Bugs", bugs),
      listed("Commands", checks),
      listed(
        "Flaky tests",
        output?.flaky?.map(({ message }) => inline(message)),
      ),
      output?.quality?.length ? `## Quality checks\n\n${qualityTable(output.quality)}` : "",
    );
    return { index: page("Verification", unitIndex(state, unit.step)), others: { [`${unit.key}.md`]: report } };
  },
};

/** QA's own files as they stand in `written`. */
async function ownFiles(
  { repository }: StepContext,
  view: View,
  written: string,
  mayWrite: (path: string) => boolean,
): Promise<Verification["files"]> {
  const changed = (await repository.changes(view.tree, written)).map(({ path }) => path).filter(mayWrite);
  const entries = await repository.files(written);
  return [...new Set([...view.ownFiles, ...changed])].flatMap((path) => {
    const entry = entries.get(path);
    return entry ? { path, ...entry } : [];
  });
}
