import { isUtf8 } from "node:buffer";
import { z } from "zod";
import { defineTool } from "../../agent/tool.ts";
import { FOLDERS, PLUGIN_PAGES } from "../../domain/folders.ts";
import { Bug } from "../../domain/outputs/finding.ts";
import { Evidence, type OutputOf } from "../../domain/outputs/outputs.ts";
import { at, Text } from "../../domain/outputs/plan.ts";
import { commandChecksFor } from "../../expert/checks.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { saveChanges } from "../../expert/drafts.ts";
import { countLines, locationsIn } from "../../expert/judging/citations.ts";
import { authoredFiles, latest, planOf, tasksOf, worksOf } from "../../expert/lookups.ts";
import { pageTools } from "../../expert/pages.ts";
import { reject, type Step, type StepContext } from "../../expert/step.ts";
import { passedIds, testbedFor } from "../../expert/testbed.ts";
import { boardTool, snapshotOf, writingTools } from "../../expert/tools.ts";
import { accepted } from "../../pipeline/state.ts";
import { Tidier } from "../../quality/tidy.ts";
import { pictureSections } from "../../report/sections/pictures.ts";
import { qualityTable, stepsNotRunTable } from "../../report/sections/quality.ts";
import { code, fence, inline } from "../../text/escape.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { readBlobs } from "../../workspace/git/blobs.ts";
import type { Edit } from "../../workspace/git/repository.ts";
import { commitMessage, testsMessage } from "../shared/commits.ts";
import { listed, unitPages } from "../shared/pages.ts";
import { promptOf } from "../templates.ts";
import { briefFor } from "./brief.ts";
import { verifyByCode } from "./by-code.ts";
import { join } from "./joining.ts";
import { filesToCite, judgeVerification, madeFlaky, withdrawnBugs } from "./judge.ts";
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
const SHOWN_CHARS = 30_000;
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
    if (!context.expert) return verifyByCode(context);
    const { testbed, shell, seconds } = await testbedFor(context);
    const view = await blindView(context, testbed, tasks);
    const earlier = latest(context.unit, "verification");
    const unjudged = { ...NOTHING_YET, ...earlier };

    const commands = commandChecksFor(context, testbed);
    const tidier = new Tidier(commands, authoredFiles(context.state));
    const quality = new QualityChecks(context, testbed, commands);
    const runs = new SuiteRuns(context, testbed, quality, tidier);
    const broken = await runs.withoutQa(view.bare);
    if (broken) {
      const exposed = [...(earlier?.exposed ?? []), ...quality.exposed];
      return { ending: broken, output: { ...unjudged, quality: quality.results, exposed, flaky: runs.flaky } };
    }

    const workingCopy = await testbed.openWorkingCopy(view.tree);
    const refuse = (path: string): string | null => {
      if (view.taken.has(path))
        return `${path} is not yours to change. Put your tests in a new file with another name.`;
      return testbed.sideOf(path) === "tests" ? null : `${path} is not a test file, and you write only tests.`;
    };
    const mayWrite = (path: string): boolean => refuse(path) === null;
    testbed.isGuest = mayWrite;
    const doubts = worksOf(state, tasks).flatMap((work) => work.doubts);
    const withFiles = (files: Verification["files"], onto = runs.bare): Promise<string> =>
      repository.edit(
        onto,
        files.map(({ path, ...entry }): [string, Edit] => [path, entry]),
      );
    context.saveWith(async () => {
      const tree = await withFiles(await ownFiles(context, view, await workingCopy.snapshot(), mayWrite), view.bare);
      return saveChanges(context, await repository.changes(state.head, tree));
    });
    return consult(context, {
      prompt: promptOf(context, "qa-tester"),
      brief: await briefFor(context, testbed, tasks, view, doubts),
      tools: [
        ...(await writingTools(context, workingCopy, refuse, shell, seconds, view.bare)),
        ...(await pageTools(context, testbed, workingCopy)),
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

        const raw = await ownFiles(context, view, written, mayWrite);
        const sizes = await repository.sizes(raw);
        if (raw.reduce((sum, { sha }) => sum + (sizes.get(sha) ?? 0), 0) > MAX_TEST_BYTES) {
          return reject("QA's tests are too large", [
            `Your files come to more than ${MAX_TEST_BYTES} bytes. Generate large inputs in the test.`,
          ]);
        }
        const tree = await tidier.format(runs.bare, await withFiles(raw));
        const files = await asIn(context, tree, raw);
        const secrets = await quality.secrets(tree);
        if (secrets.length > 0) return reject("QA's tests hold what looks like a secret", secrets);
        const suiteRun = await runs.withQa(tree);
        // An earlier submission may have left the results of another tree.
        await quality.commands(runs.bare, true);
        const failedChecks = quality.faults().map(({ text }) => text);
        const lines = await countLines(repository, runs.bare, locationsIn(evidence));
        const criteria = tasks.flatMap((task) => task.criteria);
        const inChange = await repository.changedPaths(state.base.sha, tree);
        const mustCite = filesToCite(criteria, planOf(state).requirements, inChange, accepted(state, "work"));
        const textOf = await readBlobs(repository, files);
        const shown = files.map((file) => ({ path: file.path, content: `${textOf(file)}` }));
        const checks = suiteRun.checks.map(({ name, command, passed }) => ({ name, command, passed }));
        const ending = judgeVerification(
          { criteria, evidence, bugs, violations, files: shown, lines, doubts, settled, mustCite },
          suiteRun,
          { results: quality.results, faults: failedChecks },
        );
        const { suite } = suiteRun;
        const output: Verification = {
          kind: "verification",
          evidence,
          bugs,
          checks,
          quality: quality.results,
          stepsNotRun: quality.stepsNotRun,
          exposed: earlier?.exposed,
          flaky: runs.flaky,
          passed: passedIds(suite).size,
          files,
          withdrawn: withdrawnBugs(earlier, bugs, suiteRun),
        };
        if (ending.kind !== "pass") return { output, ending };

        const own = suite.tests.filter(
          ({ file, status }) => status === "passed" && files.some(({ path }) => path === file),
        );
        const candidate = { context, testbed, tree, suite, own, evidence, missed: quality.missed };
        const faultsOf = (joined: string, tests: string[]): Promise<string[]> => runs.checkJoined(joined, tests);
        const {
          tree: final,
          ids,
          joined,
          caught,
          faults,
        } = await join({ ...candidate, bare: runs.bare, files, tidier, faultsOf });
        output.flaky = runs.flaky;
        if (runs.unsteady.length > 0) return { output, ending: madeFlaky(runs.unsteady) };
        if (faults.length > 0) return { ...reject("QA's tests cannot join the pull request", faults), output };
        const inPull = (id: string): string | string[] =>
          own.some((test) => test.id === id) ? (ids.get(id) ?? []) : id;
        const before = context.unit.accepted?.kind === "verification" ? context.unit.accepted : undefined;
        const generated = tidier.generated(before?.generated);
        const chore = tidier.rewritten.size > 0 ? "Update generated files" : "Remove tests that no longer add anything";
        const message = joined.length > 0 ? testsMessage(state, tasks) : commitMessage(state, chore);
        const isUnchanged = final === (await repository.treeOf(state.head));
        return {
          head: isUnchanged ? undefined : await repository.commit(final, state.head, message),
          output: {
            ...output,
            evidence: evidence.map((item) => ({ ...item, tests: item.tests.flatMap(inPull) })),
            quality: quality.results,
            generated: generated.length > 0 ? generated : undefined,
            files: await asIn(context, final, files),
            joined,
            caught,
            written: { files: await forTheBoard(context, files), evidence },
          },
          ending,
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
    const sections = [
      listed("Evidence", output?.written?.evidence ?? output?.evidence, evidenceLine),
      listed("Tests that joined the pull request", output?.joined, ({ test, why }) => `${code(test)}: ${inline(why)}`),
      listed("Bugs", output?.bugs, bugLine),
      listed("Commands", output?.checks, checkLine),
      listed("Flaky tests", output?.flaky, ({ message }) => inline(message)),
      output?.quality?.length && `## Quality checks\n\n${qualityTable(output.quality)}`,
      ...pictureSections(output?.quality ?? [], (path) => `../${path}`),
      stepsNotRunTable(output?.stepsNotRun ?? []),
      ...(output?.written?.files ?? []).map(
        ({ path, content, encoding }) =>
          encoding === "utf8" && `## QA's ${code(path)}\n\n${fence(cutAtLine(content, SHOWN_CHARS))}`,
      ),
    ];
    return unitPages("Verification", state, unit, sections, ["qa", "qa-again"]);
  },
};

async function forTheBoard(
  { repository }: StepContext,
  files: Verification["files"],
): Promise<NonNullable<Verification["written"]>["files"]> {
  return Promise.all(
    files.map(async ({ path, mode, sha }) => {
      const bytes = Buffer.concat(await repository.git.contents([sha]));
      const encoding = isUtf8(bytes) && !bytes.includes(0) ? ("utf8" as const) : ("base64" as const);
      return { path, mode, content: bytes.toString(encoding), encoding };
    }),
  );
}

/** QA's own files as they stand in `written`. */
async function ownFiles(
  context: StepContext,
  view: View,
  written: string,
  mayWrite: (path: string) => boolean,
): Promise<Verification["files"]> {
  const changed = (await context.repository.changedPaths(view.tree, written)).filter(mayWrite);
  const paths = [...new Set([...view.ownFiles, ...changed])].map((path) => ({ path }));
  return asIn(context, written, paths);
}

/** Those of the files that a tree has, as it has them. */
async function asIn(
  { repository }: StepContext,
  tree: string,
  files: { path: string }[],
): Promise<Verification["files"]> {
  const entries = await repository.files(tree);
  return files.flatMap(({ path }) => {
    const entry = entries.get(path);
    return entry ? { path, ...entry } : [];
  });
}
