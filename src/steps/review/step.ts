import { z } from "zod";
import { defineTool, type Tool, ToolError } from "../../agent/tool.ts";
import { page } from "../../blackboard/pages.ts";
import { Finding } from "../../domain/finding.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { findingLine } from "../../report/attention.ts";
import { architectureFor, planOf, requirementsFor, tasksOf } from "../shared/brief.ts";
import { consult, remarkFields } from "../shared/consult.ts";
import { type FileDiff, readFileDiff } from "../shared/diff.ts";
import { latest, listed, unitIndex, verdictLine } from "../shared/pages.ts";
import { readingTools } from "../shared/tools.ts";
import type { Step } from "../step.ts";
import { type Author, judgeReview, siftFindings } from "./judge.ts";
import prompt from "./prompt.md";

const Result = z.object({ findings: z.array(Finding), ...remarkFields });

const BRIEF_CHARS = 60_000;
const PART_CHARS = 30_000;

export const review: Step = {
  async run(context) {
    const { repository, state, unit } = context;
    const plan = planOf(state);
    const tasks = tasksOf(context);
    const works = accepted(state, "work").filter((work) => tasks.some(({ id }) => id === work.task));
    const from = unit.batch ? (works[0]?.from ?? state.base.sha) : state.base.sha;
    const diffs: FileDiff[] = [];
    for (const { path } of await repository.changes(from, state.head)) {
      const { tasks: owners } = authorOf(state, path);
      // Reviewed again after later batches, a batch does not answer for their files.
      if (owners.length > 0 && !tasks.some(({ id }) => owners.includes(id))) continue;
      diffs.push(readFileDiff(path, await repository.diff(from, state.head, { paths: [path], context: 5 })));
    }
    const laterTasks = plan.tasks.filter((task) => !tasks.includes(task));
    return consult(context, {
      expert: "analyst",
      prompt,
      brief: [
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
        ["other_tasks_reviewed_separately", laterTasks.map(({ id, title }) => `${id} ${title}`)],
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
        ["written_independently_by_qa", diffs.map(({ path }) => path).filter((path) => authorOf(state, path).byQa)],
        ["diff", fitDiffs(diffs)],
        ["your_earlier_findings", latest(unit, "review")?.findings],
      ],
      tools: [...(await readingTools(context)), diffTool(diffs)],
      result: Result,
      async judge(result) {
        const findings = siftFindings(result.findings, diffs);
        return {
          output: { kind: "review", findings, dropped: result.findings.length - findings.length },
          ending: judgeReview(findings, (file) => authorOf(state, file)),
        };
      },
    });
  },

  render(state, unit) {
    const output = latest(unit, "review");
    const dropped = output?.dropped ? `${output.dropped} more were dropped as unsure or outside the change.` : "";
    const report = page(unit.key, verdictLine(unit), listed("Findings", output?.findings.map(findingLine)), dropped);
    return {
      index: page("Review", unitIndex(state, "review", "final-review")),
      others: { [`${unit.key}.md`]: report },
    };
  },
};

function authorOf(state: State, file: string): Author {
  const units = [...state.units.values()];
  const qa = units.find(
    ({ accepted: output }) => output?.kind === "verification" && output.files.some(({ path }) => path === file),
  );
  const tasks = accepted(state, "work").filter(({ files }) => files.includes(file));
  return qa && tasks.length === 0
    ? { tasks: qa.tasks, byQa: true }
    : { tasks: tasks.map(({ task }) => task), byQa: false };
}

function fitDiffs(diffs: FileDiff[]): string {
  let room = BRIEF_CHARS;
  const parts = diffs.map(({ path, text }) => {
    if (text.length > room) return `== ${path} (too long to show here; use read_diff)`;
    room -= text.length;
    return text;
  });
  return parts.join("\n\n");
}

function diffTool(diffs: FileDiff[]): Tool {
  return defineTool({
    name: "read_diff",
    description: "Read the diff of a file that the brief does not show.",
    input: z.object({ path: z.string(), part: z.number().int().min(1).default(1) }),
    async run({ path, part }) {
      const text = diffs.find((diff) => diff.path === path)?.text;
      if (!text) throw new ToolError(`${path} is not in the change.`);
      return `${text.slice((part - 1) * PART_CHARS, part * PART_CHARS)}\n(part ${part} of ${Math.ceil(text.length / PART_CHARS)})`;
    },
  });
}
