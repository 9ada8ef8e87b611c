import { filesOf, type Task } from "../../domain/plan.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import type { Lab } from "../../proof/lab.ts";
import { checksSection } from "../shared/checks.ts";
import { architectureFor, requirementsFor, type Section } from "../shared/expert/brief.ts";
import { excerpts } from "../shared/expert/excerpts.ts";
import { latest, planOf } from "../shared/lookups.ts";
import type { StepContext } from "../step.ts";
import { inScope } from "./judge.ts";

/** `tree` is what the desk holds. It has the last attempt's files in it if that was `resumed`. */
export async function briefFor(
  context: StepContext,
  task: Task,
  lab: Lab,
  tree: string,
  resumed: boolean,
): Promise<Section[]> {
  const { repository, state, unit } = context;
  const plan = planOf(state);
  const own = accepted(state, "work").find((work) => work.task === task.id);
  const draft = latest(unit, "draft");
  const where = resumed
    ? `That attempt was cut short. Its changes are in the checkout, and its tests are ${draft?.locked ? "locked" : "not locked yet"}. Carry on from there.`
    : "This is not in the checkout. Reuse what is sound.";
  return [
    ["goal", plan.summary],
    ["task", task],
    ["requirements", requirementsFor(state, [task])],
    ...architectureFor(state, [task]),
    [
      "approved_changes",
      [...plan.changedExpectations, ...plan.harnessChanges].filter(({ file }) => inScope(task, file)),
    ],
    ["packages_installed_for_this_plan", plan.newDependencies.map(({ name }) => name)],
    [
      "tests",
      {
        runner: lab.project.runner,
        command: lab.project.test,
        alreadyFailing: state.scan?.baseline.failing.slice(0, 20),
      },
    ],
    await checksSection(context),
    ["checkpoint", checkpoint(state, task)],
    await excerpts(repository, tree, filesOf(task), [task]),
    ["your_earlier_work_on_this_task", own && { summary: own.summary, evidence: own.evidence }],
    ["unfinished_diff_from_your_last_attempt", draft && `${where}\n${draft.diff}`],
  ];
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
