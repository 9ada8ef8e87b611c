import type { PluginCall } from "../../domain/plugins.ts";
import { authorOf } from "../../expert/judging/authors.ts";
import type { StepContext, StepResult } from "../../expert/step.ts";
import { stepOf } from "../../pipeline/flows/flows.ts";
import { accepted } from "../../pipeline/state.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { readFileDiff } from "../shared/diff.ts";

/** Goes up when a field of the input or of the answer is removed, or changes its meaning. */
const VERSION = 1;

/** When a command is called. An `after` has the result of the step. */
export type Moment = { when?: "before" } | { when: "after"; result: StepResult };

interface ChangedFile {
  path: string;
  status: string;
  added: [first: number, last: number][];
}

/** What a plugin is told, less the place of the checkout. docs/plugins.md describes it. */
export async function inputFor(context: StepContext, { plugin, kind, name }: PluginCall, moment: Moment) {
  const { state, unit, repository } = context;
  const { gate = null } = stepOf(state, unit);
  const result = moment.when === "after" ? moment.result : undefined;
  const head = result?.head ?? (moment.when === "before" ? visibleHead(context) : state.head);
  // Gate 4 can send work only to developers.
  const counts = (path: string): boolean => kind !== "gate" || gate !== "4-tdd" || !authorOf(state, path).byQa;
  const files = await changedFiles(repository, state.base.sha, head);
  const { ending, output } = result ?? {};
  return {
    version: VERSION,
    plugin,
    kind,
    name,
    when: moment.when ?? null,
    run: { id: state.run, flow: state.flow, pack: state.definition.pack, dollars: state.spent.dollars },
    request: { title: state.request.title, body: state.request.body, issue: state.request.issue?.number ?? null },
    step: { name: unit.step, gate, tasks: unit.tasks, attempt: unit.attempts },
    plan: (output?.kind === "plan" ? output.plan : state.plan) ?? null,
    architecture: (output?.kind === "architecture" ? output.architecture : state.architecture) ?? null,
    change: { base: state.base.sha, head, files: files.filter(({ path }) => counts(path)) },
    result:
      ending?.kind === "pass" || ending?.kind === "reject"
        ? {
            passed: ending.kind === "pass",
            summary: ending.summary,
            reasons: "reasons" in ending ? ending.reasons : [],
          }
        : null,
    coverage: output?.kind === "coverage" ? output.rows : null,
  };
}

/** What a hook prints goes into the brief, so before QA it sees the code as it was before the developers' tests. */
function visibleHead({ state, unit }: StepContext): string {
  if (unit.step !== "qa") return state.head;
  return accepted(state, "work").find(({ task }) => unit.tasks.includes(task))?.from ?? state.base.sha;
}

async function changedFiles(repository: Repository, base: string, head: string): Promise<ChangedFile[]> {
  if (base === head) return [];
  const [changes, diff] = await Promise.all([
    repository.changes(base, head),
    repository.diff(base, head, { context: 0 }),
  ]);
  // Both are in the same order. A file that became a link has two parts under one heading, and the second counts.
  const parts = [
    ...new Map(diff.split(/(?<=\n)(?=diff --git )/).map((part) => [part.split("\n", 1)[0], part])).values(),
  ];
  return changes.map(({ path, status }, index) => ({
    path,
    status,
    added: readFileDiff(path, parts[index] ?? "").spans?.filter(([first, last]) => last >= first) ?? [],
  }));
}
