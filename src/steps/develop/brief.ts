import { filesOf, type Task } from "../../domain/outputs/plan.ts";
import { architectureFor, requirementsFor, type Section } from "../../expert/brief/brief.ts";
import { citedBy, excerpts, filesCited } from "../../expert/brief/excerpts.ts";
import { ownWordsSections } from "../../expert/brief/people.ts";
import { checksSection } from "../../expert/checks.ts";
import { planOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { extraFilesOf } from "./extra-files.ts";
import { inScope } from "./judge.ts";

/** `tree` is what the working copy holds. `draft` says what the last attempt left. */
export async function briefFor(
  context: StepContext,
  task: Task,
  testbed: Testbed,
  tree: string,
  draft: string | undefined,
): Promise<Section[]> {
  const { repository, state } = context;
  const plan = planOf(state);
  const own = accepted(state, "work").find((work) => work.task === task.id);
  const citing = citedBy([task]);
  return [
    ["goal", plan.summary],
    ["task", toBuild(task)],
    ["further_files_granted_to_you", extraFilesOf(context.unit)],
    ["requirements", requirementsFor(state, [task])],
    ...ownWordsSections(state),
    ...architectureFor(state, [task]),
    [
      "approved_changes",
      [...plan.changedExpectations, ...plan.harnessChanges].filter(({ file }) => inScope(task, file)),
    ],
    ["packages_installed_for_this_plan", plan.newDependencies.map(({ name }) => name)],
    ["test_command", testbed.project.test],
    ["tests_that_already_fail", state.scan?.baseline.failing.slice(0, 20)],
    checksSection(context, testbed),
    ["checkpoint", checkpoint(state, task)],
    await excerpts(repository, tree, [...filesOf(task), ...filesCited(citing)], citing),
    ["changed_by_a_maintainer_so_keep_their_edits", filesOf(task).filter((path) => state.theirs.has(path))],
    ["your_earlier_work_on_this_task", own && { summary: own.summary, evidence: own.evidence }],
    ["unfinished_diff_from_your_last_attempt", draft],
  ];
}

/** Less what only schedules the task, and the list of tests, which says the criteria again. */
function toBuild({ tests, size, architecture, dependsOn, ...task }: Task): unknown {
  return task;
}

/** Where the run stood after the last batch, and what the tasks that this one builds on did. */
function checkpoint(state: State, task: Task): unknown {
  const finished = state.batches.filter((batch) => batch.checkpoint);
  const builtOn = accepted(state, "work").filter((work) => task.dependsOn.includes(work.task));
  return (
    finished.length > 0 && {
      tasksDone: finished.flatMap(({ tasks }) => tasks).length,
      youBuildOn: builtOn.map(({ task: id, summary }) => ({ id, summary })),
      driftFromThePlan: finished.at(-1)?.checkpoint?.drift,
    }
  );
}
