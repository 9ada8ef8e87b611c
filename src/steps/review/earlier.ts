import type { KeptFinding, Revision } from "../../domain/outputs/finding.ts";
import { latest } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { Graph } from "../../pipeline/flows/graph.ts";
import type { State, Unit } from "../../pipeline/state.ts";
import { type Earlier, stands } from "./judge.ts";

const NO_CODE = /^[+-]?\s*(?:$|\/\/|\/\*|\*|#|--|<!--)/;

/** The findings that this review must answer for, with what has changed since each was last upheld. */
export async function earlierFindings(context: StepContext, isOwn: (file: string) => boolean): Promise<Earlier[]> {
  const { state, unit } = context;
  const undone: Earlier[] = [];
  for (const { mendedIn, ...finding } of latest(unit, "review")?.closed ?? []) {
    const since = mendedIn && (await changesSince(context, finding));
    if (since && !since.changed.includes(mendedIn)) undone.push(since);
  }
  const open = [...findingsOf(state, unit), ...orphans(state).filter(({ file }) => isOwn(file))];
  const all = [...(await Promise.all(open.map((finding) => changesSince(context, finding)))), ...undone];
  return all.filter(({ finding }) => stands(finding, new Set(state.waivers.keys())));
}

function findingsOf({ firstBase }: State, unit: Unit): KeptFinding[] {
  // A log of format 1 has only the verdict's commit.
  const openOn = [{ base: firstBase, head: unit.verdict?.subject ?? "" }];
  const findings = latest(unit, "review")?.findings ?? [];
  return findings.filter((finding) => stands(finding)).map((finding) => ({ openOn, ...finding }));
}

/** A new plan forms the unfinished batches again. Their commits stay, so their findings do. */
function orphans(state: State): KeptFinding[] {
  const current = new Set(new Graph(state).slots().map(({ key }) => key));
  const reviews = [...state.units.values()].filter((unit) => latest(unit, "review"));
  return reviews.flatMap((unit, index) => {
    if (current.has(unit.key)) return [];
    const heirs = reviews.filter(({ key }, other) => other > index || current.has(key));
    const known = heirs.flatMap((heir) => {
      const { findings = [], closed = [] } = latest(heir, "review") ?? {};
      return [...findings.filter((finding) => stands(finding)), ...closed];
    });
    return findingsOf(state, unit).filter(({ id }) => !known.some((other) => other.id === id));
  });
}

async function changesSince(context: StepContext, finding: KeptFinding): Promise<Earlier> {
  const each = await Promise.all((finding.openOn ?? []).map((then) => compare(context, then, finding.file)));
  return {
    finding,
    changed: each[0]?.changed.filter((path) => each.every(({ changed }) => changed.includes(path))) ?? [],
    reworked: each.length > 0 && each.every(({ reworked }) => reworked),
  };
}

/** Compares content, never commits, and leaves out what only the base brought. */
async function compare(
  { repository, remote, state }: StepContext,
  then: Revision,
  file: string,
): Promise<Omit<Earlier, "finding">> {
  const now = { base: state.base.sha, head: state.head };

  for (const commit of [then.base, then.head]) {
    if (!(await repository.has(commit))) await remote.fetchCommit(commit).catch(() => null);
    // A forced push took it away, so only the analyst's word can say what mended the finding.
    if (!(await repository.has(commit)))
      return { changed: await repository.changedPaths(now.base, now.head), reworked: false };
  }
  const inBase = new Set(await repository.changedPaths(then.base, now.base));
  const linesOf = async ({ base, head }: Revision, path: string): Promise<string[]> => {
    if (!inBase.has(path)) return ((await repository.read(head, path)) ?? "").split("\n");
    const diff = await repository.diff(base, head, { paths: [path], context: 0 });
    return diff.split("\n").filter((line) => /^[+-]/.test(line));
  };
  const differs = async (path: string, essence: (lines: string[]) => string): Promise<boolean> =>
    essence(await linesOf(then, path)) !== essence(await linesOf(now, path));

  const changed: string[] = [];
  for (const path of await repository.changedPaths(then.head, now.head))
    if (!inBase.has(path) || (await differs(path, (lines) => lines.join("\n")))) changed.push(path);
  return { changed, reworked: changed.includes(file) && (await differs(file, codeIn)) };
}

/** Roughly, which is safe: for any other change the analyst has only to say that it mends the finding. */
function codeIn(lines: string[]): string {
  return lines
    .filter((line) => !NO_CODE.test(line))
    .join("")
    .replace(/\s/g, "");
}
