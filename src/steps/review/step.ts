import { withFields } from "../../domain/lists.ts";
import type { KeptFinding } from "../../domain/outputs/finding.ts";
import { filesOf, type Task } from "../../domain/outputs/plan.ts";
import { architectureFor, requirementsFor, type Section } from "../../expert/brief/brief.ts";
import { type Author, authorOf } from "../../expert/judging/authors.ts";
import { leftOutOf } from "../../expert/left-out.ts";
import { developersSay, latest, planOf, tasksOf, worksOf } from "../../expert/lookups.ts";
import type { Judgement, Step, StepContext } from "../../expert/step.ts";
import { currentItems } from "../../pipeline/answers.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { isLockfile } from "../../testing/ecosystems/index.ts";
import { type FileDiff, fitDiffs, readDiffs } from "../shared/diff.ts";
import { promptOf } from "../templates.ts";
import { examine, Result, renderReview } from "./change.ts";
import { earlierFindings } from "./earlier.ts";
import { type Earlier, judgeReview, stands, withEarlier } from "./judge.ts";
import { unreadDiffs } from "./unread.ts";

export const review: Step = {
  async run(context) {
    const { state, unit } = context;
    const tasks = tasksOf(context);
    // Reviewed again after later batches, a batch does not answer for their files.
    const isOwn = (path: string): boolean => {
      const owners = plannedAuthorOf(state, path).tasks;
      return owners.length === 0 || tasks.some(({ id }) => owners.includes(id));
    };
    const waived = new Set(state.waivers.keys());
    const judge = (findings: KeptFinding[]): Judgement =>
      judgeReview(findings, (file) => plannedAuthorOf(state, file), waived);
    const earlier = await earlierFindings(context, isOwn);
    const last = latest(unit, "review");
    const rejected = unit.verdict?.passed === false;
    const sameCommit = unit.verdict?.subject === state.head;
    // A person who resumes the run here resets the rounds, and so asks for a second look.
    const answered = rejected && Boolean(unit.rounds.FINDING || unit.rounds.TEST_FINDING);

    // A second look at the same code is a second throw of the dice.
    const unchanged = earlier.length > 0 ? earlier.every(({ changed }) => changed.length === 0) : sameCommit;
    if (answered && unchanged && last?.findings.some((finding) => stands(finding)))
      return {
        output: last,
        ending: disputed(context, judge(last.findings), "changed nothing, and says"),
        remarks: unit.remarks,
      };

    const { again } = stepOf(state, unit);
    const diffs = await (again ? unreadDiffs(context) : diffsFor(context, tasks, isOwn));
    // What was noted of code that this round does not read still holds.
    const unread = again
      ? last?.findings.filter((each) => !stands(each) && !diffs.some(({ path }) => path === each.file))
      : [];
    if (again && diffs.length + earlier.length === 0) {
      const output = { kind: "review" as const, dropped: 0, withdrawn: [], ...last, findings: unread ?? [] };
      return { output, ending: { kind: "pass", summary: "By code: nothing new but suggestions or the base" } };
    }
    if (!context.expert) return { ending: { kind: "continue" } };
    const round = { now: { base: state.base.sha, head: state.head }, mayWithdraw: rejected && sameCommit && !answered };
    const leftOut = await leftOutOf(context);
    const shown = fitDiffs(diffs, (path) => leftOut(path) && !isByExpert(state, path));
    return examine(context, {
      prompt: promptOf(context, "analyst"),
      brief: [
        ...(again ? revisionBrief(context) : taskBrief(context, tasks, diffs)),
        ...changeBrief(context, shown, earlier),
      ],
      diffs,
      result: Result,
      conclude({ findings: reported, settled, dropped, withdrawn: unplaced }) {
        const { findings, closed, withdrawn } = withEarlier(reported, settled, earlier, round);
        const closedBefore = last?.closed?.filter(({ id }) => !earlier.some(({ finding }) => finding.id === id)) ?? [];
        const upheld = reported.some((finding) => stands(finding, waived));
        return {
          output: {
            kind: "review",
            findings: [...findings, ...(unread ?? [])],
            closed: [...closedBefore, ...closed],
            dropped,
            withdrawn: [...(last?.withdrawn ?? []), ...unplaced, ...withdrawn],
          },
          ending:
            answered && !upheld
              ? disputed(context, judge(findings), "changed nothing that mends it, and says")
              : judge(findings),
        };
      },
    });
  },
  render: renderReview,
};

/** The work has come back with nothing to mend what is open, so a person decides. */
function disputed(context: StepContext, ending: Judgement, did: string): Judgement {
  if (ending.kind === "pass") return ending;
  return { ...ending, signal: "DISPUTED", reasons: [...ending.reasons, ...developersSay(context, ending.tasks, did)] };
}

/** A task that has left the plan leaves its commits behind, and whoever is at work answers for them. */
function plannedAuthorOf(state: State, file: string): Author {
  const author = authorOf(state, file);
  return { ...author, tasks: author.tasks.filter((task) => planOf(state).tasks.some(({ id }) => id === task)) };
}

/** What a developer or QA wrote is reviewed whatever it is called. Lockfiles and generated files are the harness's. */
function isByExpert(state: State, path: string): boolean {
  const wrote = accepted(state, "work").some(
    ({ files, generated }) => files.includes(path) && !generated?.includes(path),
  );
  const planned = planOf(state).tasks.flatMap(filesOf).includes(path);
  return planned || authorOf(state, path).byQa || (wrote && !isLockfile(path));
}

async function diffsFor(
  { repository, state, unit }: StepContext,
  tasks: Task[],
  isOwn: (path: string) => boolean,
): Promise<FileDiff[]> {
  const from = (unit.batch && worksOf(state, tasks)[0]?.from) || state.base.sha;
  return readDiffs(repository, from, state.head, (await repository.changedPaths(from, state.head)).filter(isOwn), 5);
}

function revisionBrief({ state }: StepContext): Section[] {
  const items = currentItems(state);
  const work = state.units.get("revise");
  return [
    ["goal", planOf(state).summary],
    [
      "only_what_is_new",
      "The rest of the change has passed review. The diff is what has come since: work on the feedback below, a person's commits, or a merge's conflicts. A change of behaviour that no test shows is High.",
    ],
    ["feedback", items.map(({ title, text, answer }) => ({ title, text, answer: answer?.reply }))],
    ["the_proof_says", items.length > 0 && work?.verdict?.summary],
    ["expectations_changed_on_a_writers_word", state.grants.filter(({ item }) => items.some(({ id }) => id === item))],
  ];
}

function taskBrief({ state, unit }: StepContext, tasks: Task[], diffs: FileDiff[]): Section[] {
  const plan = planOf(state);
  const works = worksOf(state, tasks);
  const told = tasks.map((task) => ({ ...task, criteria: task.criteria.map(({ text }) => text) }));
  const notes = works.flatMap(({ proof }) => proof.findings.filter(({ level }) => level === "note"));
  return [
    ["goal", plan.summary],
    ["tasks", withFields(told, "id", "title", "description", "criteria", "conventions", "nonGoals")],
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
      works.map(({ task, summary, rootCause, reopened, extraFiles }) => ({
        task,
        summary,
        rootCause,
        reopenedTestsBecause: reopened,
        filesBeyondThePlan: extraFiles && withFields(extraFiles, "path", "why"),
      })),
    ],
    ["noted_by_the_proof_before_qa_added_tests", withFields(notes, "file", "line", "message")],
    ["written_independently_by_qa", diffs.map(({ path }) => path).filter((path) => authorOf(state, path).byQa)],
  ];
}

function changeBrief({ state, unit }: StepContext, shown: string, earlier: Earlier[]): Section[] {
  return [
    ["changed_by_a_maintainer_and_so_not_unrequested", [...state.theirs]],
    ["diff", shown],
    [
      "your_earlier_findings",
      [
        ...earlier.map(({ finding: { openOn, ...finding }, changed }) => ({
          ...finding,
          changedSince: changed.slice(0, 50),
        })),
        ...(latest(unit, "review")?.findings.filter((finding) => !stands(finding)) ?? []),
      ],
    ],
    ["accepted_by_a_maintainer_so_do_not_report", [...state.waivers.values()].map(({ finding }) => finding)],
  ];
}
