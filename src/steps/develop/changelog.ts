import { entryFaults, entryFor, isEntry } from "../../conventions/changelog/entry.ts";
import { filesOf, owesRed, type Task } from "../../domain/outputs/plan.ts";
import { planOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { leadTask, purposeOfRun } from "../../report/commits/pull-request.ts";
import { isType, partsOf } from "../../text/commits.ts";
import { plain } from "../../text/escape.ts";

/** One task announces the whole change, so that tasks built side by side never meet in the changelog. */
function announces(state: State, task: Task): boolean {
  const { changelog } = state.scan?.history ?? {};
  if (!changelog) return false;
  const plan = planOf(state);
  const hasEntry = (files: string[]): boolean => files.some((path) => isEntry(changelog, path));
  const written = accepted(state, "work").find(({ files }) => hasEntry(files))?.task;
  return task.id === (written ?? (plan.tasks.find((each) => hasEntry(filesOf(each))) ?? leadTask(plan))?.id);
}

/** Whether the file is the change's entry, which its task may write though no plan lists it. */
export function isOwnEntry(state: State, task: Task, path: string): boolean {
  const { changelog } = state.scan?.history ?? {};
  return changelog !== undefined && isEntry(changelog, path) && announces(state, task);
}

/** The tree with the entry that the change owes, unless the developer has written one; and what is wrong with that. */
export async function withEntry(
  { repository, state }: StepContext,
  task: Task,
  tree: string,
): Promise<{ tree: string; faults: string[] }> {
  const { changelog } = state.scan?.history ?? {};
  const purpose = purposeOfRun(state);
  if (!changelog || !purpose || !announces(state, task)) return { tree, faults: [] };
  const files = planOf(state)
    .tasks.filter(owesRed)
    .flatMap(({ files }) => [...files.create, ...files.modify]);
  // Not `read`, which drops a byte order mark.
  const textIn = async (at: string, path: string): Promise<string | undefined> =>
    (await repository.bytes(at, path))?.toString();

  const written = (await repository.changedPaths(state.base.sha, tree)).filter((path) => isEntry(changelog, path));
  const faults: string[] = [];
  for (const path of written.filter((each) => !state.theirs.has(each)))
    faults.push(
      ...entryFaults(changelog, path, (await textIn(tree, path)) ?? "", files, await textIn(state.base.sha, path)),
    );
  const { kind, title } = purpose;
  if (written.length > 0 || (kind !== "feature" && kind !== "bugfix")) return { tree, faults };

  const { prefix, text } = partsOf(title);
  const sentence = plain(isType(prefix) ? text : title, 200)
    .replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())
    .replace(/\.?$/, ".");
  const news = { kind, sentence, files, issue: state.request.issue?.number, time: new Date() };
  const existing = changelog.form === "file" ? await textIn(tree, changelog.path) : "";
  const entry = entryFor(changelog, news, existing);
  // An earlier change for the same issue may have taken the name.
  const isFree = entry && (changelog.form === "file" || !(await repository.files(tree)).has(entry[0]));
  const free = isFree ? entry : entryFor(changelog, { ...news, issue: undefined }, existing);
  return { tree: free ? await repository.edit(tree, [free]) : tree, faults };
}
