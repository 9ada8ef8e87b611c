import { withFields } from "../../domain/lists.ts";
import type { Task } from "../../domain/outputs/plan.ts";
import { architectureFor, requirementsFor, type Section } from "../../expert/brief/brief.ts";
import { excerpts } from "../../expert/brief/excerpts.ts";
import { checksSection } from "../../expert/checks.ts";
import { latest, planOf, worksOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { cutAtLine } from "../../text/shorten.ts";
import type { View } from "./view.ts";

export async function briefFor(
  context: StepContext,
  testbed: Testbed,
  tasks: Task[],
  view: View,
  doubts: string[],
): Promise<Section[]> {
  const { repository, state, unit } = context;
  const plan = planOf(state);
  const planned = tasks.flatMap(({ files }) => files.test);
  const testFiles = new Set(
    [...(await repository.files(view.tree)).keys()].filter((path) => testbed.sideOf(path) === "tests"),
  );
  const example = [...planned, ...testFiles].find(
    (path) => testFiles.has(path) && !view.ownFiles.includes(path) && !path.endsWith("__init__.py"),
  );
  const findings = [...state.units.values()].flatMap((other) => latest(other, "review")?.findings ?? []);
  return [
    // The plan's summary says how the change is made, which QA should not start from.
    ["goal", state.request.title],
    ["tasks", withFields(tasks, "id", "title", "kind", "description", "criteria", "conventions", "nonGoals", "pages")],
    ["requirements", requirementsFor(state, tasks)],
    ...architectureFor(state, tasks).filter(([tag]) => tag === "contracts"),
    ["doubts_to_settle", doubts.map((text, index) => ({ doubt: index + 1, text }))],
    [
      "tests",
      {
        runner: testbed.project.runner,
        command: testbed.project.test,
        fileNamesThatAreTaken: planned,
        keptByAMaintainerSoCiteButDoNotChange: [...state.theirs].filter((path) => testFiles.has(path)),
        alreadyFailing: state.scan?.baseline.failing.slice(0, 20),
      },
    ],
    checksSection(context, testbed),
    ["old_tests_that_fail_here_on_purpose", plan.changedExpectations],
    [
      "start_of_an_existing_test_file",
      example && `== ${example}\n${cutAtLine(`${await repository.read(view.tree, example)}`, 1_500)}`,
    ],
    ["your_tests_from_the_last_round", (await excerpts(repository, view.tree, view.ownFiles))[1]],
    ["your_changes_to_files_that_are_now_a_persons_so_move_what_is_still_needed", cutAtLine(view.overtaken, 16_000)],
    ["your_bugs_from_the_last_round", latest(unit, "verification")?.bugs],
    ["developer_reply", view.ownFiles.length > 0 && worksOf(state, tasks).map(({ summary }) => summary)],
    ["review_findings_in_your_tests", findings.filter(({ file }) => view.ownFiles.includes(file))],
  ];
}
