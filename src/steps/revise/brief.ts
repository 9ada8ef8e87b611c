import { isWritersWord } from "../../domain/feedback.ts";
import { criteriaOf } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { ownWordsSections } from "../../expert/brief/people.ts";
import { checksSection } from "../../expert/checks.ts";
import { testsFor } from "../../expert/judging/evidence.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { planOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { currentItems } from "../../pipeline/answers.ts";
import { acceptedEvidence } from "../../pipeline/state.ts";
import type { Testbed } from "../../testing/testbed.ts";

const MOST_FILES = 100;

/** `tree` is what the working copy holds. `draft` says what the last attempt left. */
export async function briefFor(
  context: StepContext,
  testbed: Testbed,
  tree: string,
  draft: string | undefined,
): Promise<Section[]> {
  const { repository, state } = context;
  const plan = planOf(state);
  const items = currentItems(state);
  const evidence = acceptedEvidence(state);
  const leftOut = await leftOutOf(context);
  const changed = (await repository.changedPaths(state.base.sha, state.head)).filter((path) => !leftOut(path));
  const said = items.map(({ title, text }) => `${title}\n${text}`).join("\n");
  const named = changed.filter((path) => said.includes(path));
  const sinceThen = state.batches.filter(({ id }) =>
    items.some(({ arrival }) => Number(id.slice(1)) > arrival.batches),
  );
  return [
    ["the_change", plan.summary],
    ...ownWordsSections(state),
    [
      "a_persons_pull_request",
      state.adopted &&
        "Change only what the feedback asks for, in its author's style. There is no planner: answer not-done for what is too large, or needs a package.",
    ],
    [
      "feedback",
      items.map((item) => ({
        id: item.id,
        where: `${item.kind}: ${item.title}`,
        byAWriter: isWritersWord(item),
        text: item.text,
        passedOn: item.passedOn,
        answeredAlready: item.answer?.reply,
      })),
    ],
    [
      "built_for_this_feedback",
      plan.tasks.filter(({ id }) => sinceThen.some(({ tasks }) => tasks.includes(id))).map(({ title }) => title),
    ],
    [
      "criteria",
      plan.tasks
        .flatMap((task) => criteriaOf(plan, task))
        .map((criterion) => ({ id: criterion.id, text: criterion.text, tests: testsFor(criterion, evidence) })),
    ],
    ["tests", { command: testbed.project.test, alreadyFailing: state.scan?.baseline.failing.slice(0, 20) }],
    checksSection(context, testbed),
    ["files_of_the_change", changed.slice(0, MOST_FILES)],
    await excerpts(repository, tree, [...named, ...changed].slice(0, MOST_FILES), said),
    ["unfinished_diff_from_your_last_attempt", draft],
  ];
}
