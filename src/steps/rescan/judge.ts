import type { OutputOf } from "../../domain/outputs/outputs.ts";
import { filesOf } from "../../domain/outputs/plan.ts";
import { citationFaults, type LineCounts } from "../../expert/judging/citations.ts";
import { type Judgement, passUnless } from "../../expert/step.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { count } from "../../text/wording.ts";

type Rescan = OutputOf<"rescan">;

const BY_A_PERSON = "a person's push";

/** The tasks that account for each changed file: by listing it, or by the commits that were judged for them. */
export function traceFiles(state: State, changed: string[]): Rescan["trace"] {
  const owners = new Map<string, Set<string>>(changed.map((file) => [file, new Set()]));
  const claim = (files: string[], tasks: string[]): void => {
    for (const file of files) for (const task of tasks) owners.get(file)?.add(task);
  };
  for (const task of state.plan?.tasks ?? []) claim(filesOf(task), [task.id]);
  for (const work of accepted(state, "work")) claim(work.files, [work.task]);
  for (const { accepted: output, tasks } of state.units.values()) {
    if (output?.kind === "verification")
      claim([...output.files.map(({ path }) => path), ...(output.generated ?? [])], tasks);
  }
  claim([...state.theirs], [BY_A_PERSON]);
  return [...owners].map(([file, tasks]) => ({ file, tasks: [...tasks] }));
}

/** Gate 7, for a change whose files all trace to tasks. */
export function judgeRescan({ modules, gaps, trace }: Rescan, requirements: string[], lines: LineCounts): Judgement {
  const faults = [
    ...(modules.length === 0 ? ["modules is empty."] : []),
    ...citationFaults(modules, lines),
    ...gaps
      .filter(({ requirement }) => !requirements.includes(requirement))
      .map(({ requirement }) => `${requirement} is not a requirement.`),
  ];
  const summary = `${tracedSummary(trace)}; ${count(gaps.length, "gap")}`;
  return passUnless(faults, summary, "The rescan does not match the repository");
}

export function tracedSummary(trace: Rescan["trace"]): string {
  const byPeople = trace.some(({ tasks }) => tasks.includes(BY_A_PERSON));
  return `${count(trace.length, "changed file")}, each traced to a task${byPeople ? ` or ${BY_A_PERSON}` : ""}`;
}
