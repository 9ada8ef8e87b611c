import type { Task } from "../../domain/outputs/plan.ts";
import type { State } from "../../pipeline/state.ts";
import { commitBody } from "../../report/commits/pull-request.ts";
import { type Purpose, purposeOf, subjectOf } from "../../report/commits/subject.ts";
import { signOffBy } from "../../text/commits.ts";
import { paragraphs } from "../../text/wording.ts";

const TRAILER = "Dev-Genius-Run: ";
const LAST_TRAILERS = new RegExp(`(?:^|\n)${TRAILER}(.*)(?:\nSigned-off-by: .*)*$`);

/** In the repository's own style. A bare subject is a chore. */
export function commitMessage({ run, scan }: State, what: Purpose | string, body?: string): string {
  const { subjects, signOff } = scan?.history ?? {};
  const subject = subjectOf(subjects, typeof what === "string" ? { kind: "chore", title: what } : what);
  const trailers = [TRAILER + run, ...(signOff ? [signOffBy(signOff.by)] : [])];
  return `${paragraphs(subject, body && commitBody(body, 1_000), trailers.join("\n"))}\n`;
}

/** For the commit of QA's tests of these tasks. */
export function testsMessage(state: State, tasks: Task[]): string {
  const title = tasks.map((task) => task.title).join("; ");
  const files = tasks.flatMap((task) => purposeOf(task).files ?? []);
  return commitMessage(state, { kind: "tests", title, files, label: "Add QA's tests" });
}

/** The run that a commit's message says made it. */
export function runOfCommit(message: string): string | undefined {
  return LAST_TRAILERS.exec(message.trimEnd())?.[1];
}
