import { z } from "zod";
import { Reply } from "../../domain/outputs/heard.ts";
import { Evidence, type OutputOf } from "../../domain/outputs/outputs.ts";
import { Task, Text } from "../../domain/outputs/plan.ts";
import { testsOf } from "../../domain/outputs/proof.ts";
import { commandChecksFor, quickFaults } from "../../expert/checks.ts";
import { consult, remarkFields } from "../../expert/consult.ts";
import { withTestIds } from "../../expert/judging/evidence.ts";
import { grantsFor, grantsUsed } from "../../expert/judging/grants.ts";
import { worded } from "../../expert/judging/reasons.ts";
import { ProposedLesson, withLessons } from "../../expert/learning.ts";
import { authoredFiles } from "../../expert/lookups.ts";
import { pageTools } from "../../expert/pages.ts";
import { passUnless, reject, type Step, type StepResult } from "../../expert/step.ts";
import { testbedFor } from "../../expert/testbed.ts";
import { snapshotOf, writingTools } from "../../expert/tools.ts";
import { headSpokenOf } from "../../pipeline/answers.ts";
import { Tidier } from "../../quality/tidy.ts";
import { isLockfile } from "../../testing/ecosystems/index.ts";
import { commitRed, lockFaults } from "../develop/deliver.ts";
import { restoreDraft, restoreTool, saveDraft } from "../develop/draft.ts";
import { TestLock } from "../develop/lock.ts";
import { undoneEdits } from "../develop/peoples-edits.ts";
import { renderWork } from "../develop/render.ts";
import { tidied } from "../develop/tidying.ts";
import { commitMessage } from "../shared/commits.ts";
import { promptOf } from "../templates.ts";
import { briefFor } from "./brief.ts";
import { answerFaults, takenBack } from "./judge.ts";
import {
  bentIn,
  objectionsTo,
  proveRevision,
  purposeOf,
  type Revision,
  revisionFaults,
  shownBy,
  workWith,
} from "./revision.ts";

const Result = z.object({
  title: Task.shape.title.default("Address the review"),
  summary: Text.describe("What you changed and why, or why nothing"),
  answers: z.array(Reply).default([]),
  expectations: z
    .array(z.object({ file: Text, quote: Text.describe("The writer's exact words that ask for it") }))
    .default([]),
  evidence: z.array(Evidence.omit({ location: true })).default([]),
  lessons: z.array(ProposedLesson).default([]),
  ...remarkFields,
});

const isAllowed = (path: string): boolean => !path.startsWith(".github/") && !isLockfile(path);

/** One developer deals with all the feedback that code could not, and with what a gate finds in a revision. */
export const revise: Step = {
  async run(context) {
    const { repository, state } = context;
    const start = state.head;
    const { testbed, shell, seconds } = await testbedFor(context);
    const draft = await restoreDraft(context, isAllowed, start);
    const resumed = draft?.rejected ? undefined : draft;
    const opening = resumed?.tree ?? start;
    const workingCopy = await testbed.openWorkingCopy(opening);
    const checks = commandChecksFor(context, testbed);
    const tidier = new Tidier(checks, authoredFiles(state));
    const snapshot = async (): Promise<string> =>
      tidied({ repository, workingCopy, tidier, isAllowed, start }, await snapshotOf(workingCopy));
    const faultsOf = async (tree: string): Promise<string[]> =>
      (await objectionsTo({ context, testbed, tree })).map(worded);
    const lock = new TestLock({
      repository,
      testbed,
      tidier,
      snapshot,
      start,
      faultsOf,
      failingOnBase: context.state.scan?.baseline.failing,
    });
    if (resumed) lock.restore(resumed.red, resumed.locked, resumed.reopened);
    context.saveWith(() => saveDraft(context, isAllowed, start, workingCopy, lock, draft));
    const refuse = (path: string): string | null => {
      if (!isAllowed(path)) return `${path} is not yours to change. Say so in your answer.`;
      return lock.guards(path) ? `${path} is locked. If a test is wrong, call reopen_tests.` : null;
    };

    let delivered: string | undefined;
    let lessons: ProposedLesson[] = [];
    const result = await consult(context, {
      prompt: promptOf(context, "developer", "developer-feedback"),
      brief: await briefFor(context, testbed, opening, draft?.account),
      tools: [
        ...(await writingTools(context, workingCopy, refuse, shell, seconds)),
        ...(await pageTools(context, testbed, workingCopy)),
        ...lock.tools(),
        ...(draft?.rejected ? [restoreTool(workingCopy, lock, draft)] : []),
      ],
      result: Result,
      blockers: ["BLOCKER", "SCOPE_EXPANSION"],
      advise: async () => (delivered ? quickFaults(context, checks, delivered) : []),
      async judge(value) {
        const { answers, summary } = value;
        lessons = value.lessons;
        const tree = await snapshot();
        delivered = tree === (await repository.treeOf(start)) ? undefined : tree;
        const unanswered = answerFaults(state, answers, delivered !== undefined);
        if (unanswered.length > 0) return reject("The feedback is not answered", unanswered);
        if (delivered) return deliver({ context, testbed, tree, generated: tidier.generated() }, lock, value);
        const ending = { kind: "pass" as const, summary: `Nothing was changed: ${summary}` };
        return { output: context.unit.accepted, heard: { answers }, ending };
      },
    });
    return result.ending.kind === "pass" ? withLessons(context, result, lessons) : { ...result, output: undefined };
  },
  render: renderWork,
};

async function deliver(revision: Revision, lock: TestLock, result: z.infer<typeof Result>): Promise<StepResult> {
  const { context, tree } = revision;
  const { repository, state } = context;
  const { title, summary, answers, expectations } = result;
  const claims = expectations.map(({ file, quote }) => ({ kind: "expectation" as const, subject: file, quote }));
  const { grants: claimed, faults: misquoted } = grantsFor(state, claims);
  const objections = [
    ...(await objectionsTo(revision)),
    ...misquoted,
    ...(await undoneEdits(context, state.head, tree, headSpokenOf(state))),
  ];
  if (objections.length > 0) return reject("The change goes further than it may", objections);
  const unlocked = await lockFaults(lock, tree, false);
  if (unlocked) return unlocked;

  const proven = await proveRevision(revision, lock.red !== undefined);
  const evidence = withTestIds(result.evidence, [...proven.passed], proven.proof.failToPass);
  const bent = bentIn(proven.proof);
  const grants = grantsUsed(claimed, bent);
  const faults = revisionFaults(context, proven, { grants, evidence, doubted: bent.flatMap(testsOf) });
  const red = lock.red && (await commitRed(context, { id: "the revision", title }, state.head, lock.red));
  const message = commitMessage(state, await purposeOf(revision, proven, title), summary);
  const head = await repository.commit(tree, state.head, message);
  const commits: OutputOf<"work">["commits"] = [
    ...(red ? [{ phase: "red" as const, sha: red, onBoard: true as const }] : []),
    { phase: "rework", sha: head },
  ];
  return {
    head,
    heard: { answers, grants, takenBack: await takenBack(state, repository, tree) },
    output: await workWith(revision, { commits, summary, evidence, proof: proven.proof, reopened: lock.reopenings }),
    ending: passUnless(faults, shownBy(proven), "The proof does not hold for the revision"),
  };
}
