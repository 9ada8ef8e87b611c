import type { Plan, Task } from "../../domain/outputs/plan.ts";
import { accepted, type State, workBranch } from "../../pipeline/state.ts";
import { signOffBy } from "../../text/commits.ts";
import { plain, unmentioning } from "../../text/escape.ts";
import { paragraphs } from "../../text/wording.ts";
import { type Purpose, purposeOf, subjectOf } from "./subject.ts";

const WEIGHT: Task["kind"][] = ["feature", "bugfix", "refactor"];

/** The task that the change as a whole is known by. */
export function leadTask({ tasks }: Plan): Task | undefined {
  return WEIGHT.flatMap((kind) => tasks.filter((task) => task.kind === kind))[0] ?? tasks[0];
}

export function purposeOfPlan(plan: Plan, title?: string): Purpose | undefined {
  const lead = leadTask(plan);
  const files = plan.tasks.flatMap((task) => purposeOf(task).files ?? []);
  return lead && { kind: purposeOf(lead).kind, title: title ?? lead.title, files };
}

export function purposeOfRun(state: State): Purpose | undefined {
  return state.plan && purposeOfPlan(state.plan, accepted(state, "plan")[0]?.title);
}

/** A request's title often names a symptom, so it serves only where the plan has none for the whole change. */
export function pullTitle(state: State): string {
  const [style, purpose] = [state.scan?.history?.subjects, purposeOfRun(state)];
  const isTitled = style || state.plan?.tasks.length === 1 || accepted(state, "plan")[0]?.title;
  return purpose && isTitled ? subjectOf(style, purpose) : plain(state.request.title, 200) || workBranch(state.run);
}

/** Plain text, wrapped. GitHub acts on mentions, closing keywords and CI markers in commit messages too. */
export function commitBody(text: string, most: number): string {
  return plain(text, most)
    .replace(/(.{1,72})(?: |$)|(.{72})/g, "$1$2\n")
    .replace(/.+/g, (line) => unmentioning(line))
    .trimEnd();
}

/** The body of the commit that lands the change, which is `author`'s unless it is the run's own. */
export function landingBody(state: State, author?: string): string {
  const { signOff } = state.scan?.history ?? {};
  const issue = state.issueGone ? undefined : state.request.issue;
  const closes = accepted(state, "coverage").every(({ rows }) => rows.every(({ status }) => status !== "missing"));
  return paragraphs(
    state.plan && commitBody(state.plan.summary, 500),
    issue && `${closes ? "Closes" : "Part of"} #${issue.number}`,
    signOff && signOffBy(author ?? signOff.by),
  );
}

/** Earlier versions put red commits on the work branch. Only a squash keeps those off the base. */
export function holdsRedCommits(state: State): boolean {
  return accepted(state, "work").some(({ commits }) =>
    commits.some(({ phase, onBoard }) => phase === "red" && !onBoard),
  );
}

/** The ways in which the pull request may land, with the repository's habit first. */
export function mergeMethods(state: State): ("merge" | "squash" | "rebase")[] {
  if (holdsRedCommits(state)) return ["squash"];
  return state.scan?.history?.squashes ? ["squash", "merge", "rebase"] : ["merge", "squash", "rebase"];
}
