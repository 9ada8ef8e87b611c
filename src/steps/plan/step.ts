import { page } from "../../blackboard/pages.ts";
import type { Task } from "../../domain/plan.ts";
import { Graph } from "../../pipeline/graph.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { planSections, taskDetails } from "../../report/plan.ts";
import { inline } from "../../report/text.ts";
import { excerpts, requestText } from "../shared/brief.ts";
import { consult } from "../shared/consult.ts";
import { latest, listed, verdictLine } from "../shared/pages.ts";
import { readingTools } from "../shared/tools.ts";
import type { Step } from "../step.ts";
import { type Ground, judgePlan } from "./judge.ts";
import prompt from "./prompt.md";
import { PlanResult, planFrom } from "./result.ts";

const TASK_FOLDERS: Record<Task["kind"], string> = {
  feature: "features",
  bugfix: "bugfixes",
  refactor: "refactors",
  infrastructure: "infrastructure",
  untestable: "infrastructure",
};

export const plan: Step = {
  async run(context) {
    const { repository, state, unit } = context;
    const { scan } = state;
    const ground = groundOf(state, (await repository.files(state.head)).keys());
    const requirements = state.plan?.requirements ?? scan?.requirements ?? [];
    const peopleSaid = [...state.revisions, ...state.answers].map(({ text }) => text).join("\n");
    const previous = latest(unit, "plan")?.plan;
    return consult(context, {
      expert: "planner",
      prompt,
      brief: [
        ["request", requestText(state)],
        ["requirements", requirements.map(({ id, text, status, evidence }) => ({ id, text, status, evidence }))],
        [
          "codebase",
          { stack: scan?.stack, modules: scan?.modules, patterns: scan?.patterns, testCommand: scan?.baseline.test },
        ],
        await excerpts(repository, state.head, scan?.modules.map(({ file }) => file) ?? []),
        ["your_previous_plan", previous && { ...previous, requirements: undefined }],
        ["tasks_done", ground.done.map(({ id }) => id)],
        ["tasks_with_commits", [...ground.begun]],
      ],
      tools: await readingTools(context),
      result: PlanResult,
      async judge(result) {
        const made = planFrom(result, requirements, peopleSaid);
        return { output: { kind: "plan", plan: made.plan }, ending: judgePlan(made.plan, ground, made.faults) };
      },
    });
  },

  render(state, unit) {
    if (unit.status !== "passed" || !state.plan) return { index: page("The plan", verdictLine(unit)) };
    const { tasks } = state.plan;
    const pathOf = (task: Task): string => `${TASK_FOLDERS[task.kind]}/${task.id}.md`;
    return {
      index: page(
        "The plan",
        verdictLine(unit),
        ...planSections(state),
        listed(
          "Task pages",
          tasks.map((task) => `[${task.id}](${pathOf(task)})`),
        ),
      ),
      others: Object.fromEntries(
        tasks.map((task) => [pathOf(task), page(`${task.id} ${inline(task.title)}`, taskDetails(task))]),
      ),
    };
  },
};

function groundOf(state: State, files: Iterable<string>): Ground {
  const graph = new Graph(state);
  const done = new Set(state.batches.filter((batch) => graph.batchDone(batch)).flatMap((batch) => batch.tasks));
  return {
    files: new Set(files),
    begun: new Set(accepted(state, "work").map(({ task }) => task)),
    done: state.plan?.tasks.filter(({ id }) => done.has(id)) ?? [],
  };
}
