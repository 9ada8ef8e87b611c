import type { KeptFinding } from "../../domain/finding.ts";
import { at, type Task } from "../../domain/plan.ts";
import { accepted } from "../../pipeline/state.ts";
import { type FileDiff, readFileDiff } from "../shared/diff.ts";
import { architectureFor, requirementsFor, type Section } from "../shared/expert/brief.ts";
import { consult } from "../shared/expert/consult.ts";
import { readingTools } from "../shared/expert/tools.ts";
import { authorOf } from "../shared/judging/authors.ts";
import { latest, planOf, tasksOf, worksOf } from "../shared/lookups.ts";
import { promptOf } from "../shared/templates.ts";
import type { Step, StepContext, StepResult } from "../step.ts";
import { diffTool, fitDiffs, ReviewResult, renderReview } from "./change.ts";
import { isBlocking, judgeReview, siftFindings } from "./judge.ts";

export const review: Step = {
  async run(context) {
    const { state, unit } = context;
    const tasks = tasksOf(context);
    const waived = new Set(state.waivers.keys());
    const disputed = disputeOf(context, waived);
    if (disputed) return disputed;

    const diffs = await diffsFor(context, tasks);
    const untouched = await untouchedFindings(context, waived);
    return consult(context, {
      prompt: promptOf(context, "analyst"),
      brief: briefFor(context, tasks, diffs),
      tools: [...(await readingTools(context)), diffTool(diffs)],
      result: ReviewResult,
      async judge(result) {
        const findings = siftFindings(result.findings, diffs);
        const gone = untouched.filter(
          (earlier) => !findings.some((finding) => finding.file === earlier.file && isBlocking(finding)),
        );
        const withdrawn = [
          ...(latest(unit, "review")?.withdrawn ?? []),
          ...gone.map((finding) => `${finding.severity} at ${at(finding)}: ${finding.impact}`),
        ];
        return {
          output: { kind: "review", findings, dropped: result.findings.length - findings.length, withdrawn },
          ending: judgeReview(findings, (file) => authorOf(state, file), waived),
        };
      },
    });
  },
  render: renderReview,
};

/** A second look at the same commit is a second throw of the dice. If nothing was changed, a person decides. */
function disputeOf({ state, unit }: StepContext, waived: Set<string>): StepResult | undefined {
  const { verdict } = unit;
  const output = latest(unit, "review");
  if (!output || verdict?.passed !== false || !verdict.signal.endsWith("FINDING") || verdict.subject !== state.head)
    return undefined;
  // A person who resumed the run at this step has asked for that second look.
  if (!unit.rounds[verdict.signal]) return undefined;
  const ending = judgeReview(output.findings, (file) => authorOf(state, file), waived);
  if (ending.kind === "pass") return { output, ending, remarks: unit.remarks };
  const replies = accepted(state, "work").filter(({ task }) => ending.tasks?.includes(task));
  const reasons = [
    ...ending.reasons,
    ...replies.map(({ task, summary }) => `The developer of ${task} changed nothing, and says: ${summary}`),
  ];
  return { output, ending: { ...ending, signal: "DISPUTED", reasons } };
}

/** The findings that sent the work back, in files that have not changed since. */
async function untouchedFindings(
  { repository, state, unit }: StepContext,
  waived: Set<string>,
): Promise<KeptFinding[]> {
  const then = unit.verdict?.passed === false && (await repository.has(unit.verdict.subject)) && unit.verdict.subject;
  if (!then) return [];
  const changed = new Set((await repository.changes(then, state.head)).map(({ path }) => path));
  return (
    latest(unit, "review")?.findings.filter(
      (finding) => isBlocking(finding) && !waived.has(finding.id) && !changed.has(finding.file),
    ) ?? []
  );
}

async function diffsFor({ repository, state, unit }: StepContext, tasks: Task[]): Promise<FileDiff[]> {
  const from = (unit.batch && worksOf(state, tasks)[0]?.from) || state.base.sha;
  const diffs: FileDiff[] = [];
  for (const { path } of await repository.changes(from, state.head)) {
    const { tasks: owners } = authorOf(state, path);
    // Reviewed again after later batches, a batch does not answer for their files.
    if (owners.length > 0 && !tasks.some(({ id }) => owners.includes(id))) continue;
    diffs.push(readFileDiff(path, await repository.diff(from, state.head, { paths: [path], context: 5 })));
  }
  return diffs;
}

function briefFor({ state, unit }: StepContext, tasks: Task[], diffs: FileDiff[]): Section[] {
  const plan = planOf(state);
  const works = worksOf(state, tasks);
  const notes = works.flatMap(({ proof }) => proof.findings.filter(({ level }) => level === "note"));
  return [
    ["goal", plan.summary],
    [
      "tasks",
      tasks.map(({ id, title, description, criteria, conventions, nonGoals }) => ({
        id,
        title,
        description,
        criteria: criteria.map(({ text }) => text),
        conventions,
        nonGoals,
      })),
    ],
    [
      "other_tasks_reviewed_separately",
      plan.tasks.filter((task) => !tasks.some(({ id }) => id === task.id)).map(({ id, title }) => `${id} ${title}`),
    ],
    [
      "whole_change",
      unit.subject === "head" && "Each batch has had its own review. Look for what shows only when they meet.",
    ],
    ["requirements", requirementsFor(state, tasks)],
    ...architectureFor(state, tasks),
    ["approved_changes", [...plan.changedExpectations, ...plan.harnessChanges, ...plan.newDependencies]],
    [
      "developer_says",
      works.map(({ task, summary, rootCause, reopened }) => ({
        task,
        summary,
        rootCause,
        reopenedTestsBecause: reopened,
      })),
    ],
    ["noted_by_the_proof_before_qa_added_tests", notes.map(({ file, line, message }) => ({ file, line, message }))],
    ["written_independently_by_qa", diffs.map(({ path }) => path).filter((path) => authorOf(state, path).byQa)],
    ["changed_by_a_maintainer_and_so_not_unrequested", [...state.theirs]],
    ["diff", fitDiffs(diffs)],
    ["your_earlier_findings", latest(unit, "review")?.findings.filter(({ id }) => !state.waivers.has(id))],
    ["accepted_by_a_maintainer_so_do_not_report", [...state.waivers.values()].map(({ finding }) => finding)],
  ];
}
