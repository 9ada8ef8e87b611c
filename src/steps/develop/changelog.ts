import { entryFaults, entryFor, isEntry, textOf } from "../../conventions/changelog/entry.ts";
import { filesOf, owesRed, type Task } from "../../domain/outputs/plan.ts";
import { planOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { accepted, type State } from "../../pipeline/state.ts";
import { leadTask, purposeOfRun } from "../../report/commits/pull-request.ts";
import { isType, partsOf } from "../../text/commits.ts";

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

/** An entry is added once. If it is gone after that, a person deleted it or asked for that. */
export function hadEntry(state: State): boolean {
  const { changelog } = state.scan?.history ?? {};
  const paths = [...accepted(state, "work").flatMap(({ files }) => files), ...state.theirs];
  return changelog !== undefined && paths.some((path) => isEntry(changelog, path));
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
  const textIn = async (at: string, path: string): Promise<string | undefined> => {
    const bytes = await repository.bytes(at, path);
    return bytes ? textOf(bytes) : undefined;
  };

  const written = (await repository.changedPaths(state.base.sha, tree)).filter((path) => isEntry(changelog, path));
  const faults: string[] = [];
  for (const path of written.filter((each) => !state.theirs.has(each)))
    faults.push(
      ...entryFaults(changelog, path, (await textIn(tree, path)) ?? "", files, await textIn(state.base.sha, path)),
    );
  const { kind, title } = purpose;
  if (written.length > 0 || hadEntry(state) || (kind !== "feature" && kind !== "bugfix")) return { tree, faults };

  const { prefix, text } = partsOf(title);
  const sentence = (isType(prefix) ? text : title)
    .trim()
    .replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase())
    .replace(/\.?$/, ".");
  const news = { kind, sentence, files, issue: state.request.issue?.number, time: new Date() };
  const existing =
    changelog.form === "file" ? ((await repository.bytes(tree, changelog.path)) ?? undefined) : undefined;
  const entry = entryFor(changelog, news, existing);
  // An earlier change for the same issue may have taken the name.
  const isFree = entry && (changelog.form === "file" || !(await repository.files(tree)).has(entry[0]));
  const free = isFree ? entry : entryFor(changelog, { ...news, issue: undefined }, existing);
  return { tree: free ? await repository.edit(tree, [free]) : tree, faults };
}
