import type { Plan } from "../../domain/outputs/plan.ts";
import type { StepContext } from "../../expert/step.ts";
import { testbedFor } from "../../expert/testbed.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { purposeOfPlan } from "../../report/commits/pull-request.ts";
import { fullSubject, purposeOf, subjectFaults } from "../../report/commits/subject.ts";
import { lintSubjects } from "../shared/commitlint.ts";

/** What the planner must know of how its titles are used. */
export function historySection({ scan }: State): [string, unknown] {
  const { subjects: style, changelog } = scan?.history ?? {};
  const most = style?.maxLength ?? style?.usualLength;
  const lines = [
    style && style.prefix !== "none" && "Code puts the repository's prefix before each title, so write none.",
    style?.scope === "required" &&
      `To choose the scope yourself, begin a title like "${style.prefix === "type" ? "fix(scope)" : "scope"}: ". In use: ${style.scopes.slice(0, 30).join(", ")}.`,
    most && `With any prefix, a title fits in ${most} characters.`,
    changelog && `Code adds the entry to ${changelog.path}, from the title. Plan no task or file for it.`,
  ];
  return ["titles", lines.filter(Boolean).join(" ") || undefined];
}

/** What the repository's checks would refuse in the subjects that the plan's titles become. */
export async function titleFaults(context: StepContext, plan: Plan, title?: string): Promise<string[]> {
  const { state } = context;
  const { subjects: style, commitlint } = state.scan?.history ?? {};
  const begun = accepted(state, "work").map(({ task }) => task);
  const purposes = [
    ...plan.tasks.filter(({ id }) => !begun.includes(id)).map(purposeOf),
    purposeOfPlan(plan, title) ?? [],
  ].flat();
  const subjects = [...new Set(purposes.map((purpose) => fullSubject(style, purpose)))];
  const linted = commitlint
    ? await lintSubjects((await testbedFor(context)).testbed, state.base.sha, commitlint, subjects)
    : [];
  return subjects.flatMap((subject, index) => {
    const refusals = [...(linted[index] ?? []), ...(style ? subjectFaults(style, subject) : [])];
    return refusals.length > 0
      ? `A title becomes the subject "${subject}", which the repository refuses: ${refusals.join("; ")}. Reword it.`
      : [];
  });
}
