import { isUtf8 } from "node:buffer";
import { groupedBy } from "../../domain/lists.ts";
import type { Grant, Heard } from "../../domain/outputs/heard.ts";
import { commandChecksFor, quickFaults } from "../../expert/checks.ts";
import { grantsBySuggestions, grantsUsed } from "../../expert/judging/grants.ts";
import { worded } from "../../expert/judging/reasons.ts";
import { authoredFiles } from "../../expert/lookups.ts";
import type { Step, StepContext } from "../../expert/step.ts";
import { testbedFor } from "../../expert/testbed.ts";
import { untriedSuggestions } from "../../pipeline/answers.ts";
import type { Item } from "../../pipeline/state.ts";
import { isOutstanding, placeSuggestions, type Unplaced } from "../../pipeline/suggestions.ts";
import { Tidier } from "../../quality/tidy.ts";
import { cutAtLine } from "../../text/shorten.ts";
import { count } from "../../text/wording.ts";
import { filtersOf } from "../../workspace/git/attributes.ts";
import type { Edit } from "../../workspace/git/repository.ts";
import { renderWork } from "../develop/render.ts";
import { commitMessage } from "../shared/commits.ts";
import {
  bentIn,
  objectionsTo,
  type Proven,
  proveRevision,
  purposeOf,
  type Revision,
  revisionFaults,
  shownBy,
  workWith,
} from "./revision.ts";

/** Each costs a run of the suite. With more than this, the developer sorts them out. */
const MOST_TRIED_ALONE = 5;

const UNDONE = "the repository's formatter undoes it";
const WHY_UNPLACED: Record<Exclude<Unplaced, "already-there">, string> = {
  "no-file": "its file is gone, or is not plain text",
  changed: "its lines have changed since it was made",
  ambiguous: "the file has changed, and its place is no longer certain",
  overlaps: "another suggestion asks for something else on the same lines",
};

/** Some of the suggestions, tried together. */
type Passed = { items: Item[]; revision: Revision; proven: Proven; grants: Grant[] };
type Trial = Passed | { faults: string[] } | { undone: Item[] };

/** Applies reviewers' suggestions with no model. One that cannot be placed, or does not pass gate 4, goes to the developer. */
export const suggestions: Step = {
  async run(context) {
    const { repository, state, unit } = context;
    const all = untriedSuggestions(state);
    const barred = all.filter(({ suggestion }) => suggestion?.path.startsWith(".github/"));
    const { unplaced } = await place(context, all);
    const placed = all.filter((item) => !unplaced.has(item) && !barred.includes(item));
    const { passed, refused } = await choose(context, placed);

    const heard: Required<Omit<Heard, "offer" | "takenBack">> = {
      answers: [],
      passedOn: [],
      grants: passed?.grants ?? [],
    };
    for (const item of all) {
      const why = unplaced.get(item);
      const applied = passed?.items.includes(item);
      const answer = (outcome: "done" | "not-done", reply: string): unknown =>
        item.asksMore
          ? heard.passedOn.push({ item: item.id, why: `${reply} The words beside it may ask for more.`, applied })
          : heard.answers.push({ item: item.id, outcome, reply });
      if (applied) answer("done", "The suggestion is applied.");
      else if (why === "already-there") answer("not-done", "The file already reads as suggested.");
      else if (barred.includes(item)) answer("not-done", "Only a person may change .github/, so commit it yourself.");
      else heard.passedOn.push({ item: item.id, why: `Not applied: ${why ? WHY_UNPLACED[why] : refused.get(item)}` });
    }
    const summary = `${passed?.items.length ?? 0} of ${count(all.length, "suggestion")} applied`;
    if (!passed) return { output: unit.accepted, heard, ending: { kind: "pass", summary } };

    const { items, revision, proven } = passed;
    const title = items.length > 1 ? "Apply suggestions from review" : "Apply a suggestion from review";
    const body = `Suggested by ${[...new Set(items.map(({ author, by }) => author ?? by))].join(", ")}.`;
    const message = commitMessage(state, await purposeOf(revision, proven, title), body);
    const head = await repository.commit(revision.tree, state.head, message);
    return {
      head,
      heard,
      output: await workWith(revision, {
        commits: [{ phase: "rework", sha: head }],
        summary: body,
        proof: proven.proof,
      }),
      ending: { kind: "pass", summary: `${summary}. ${shownBy(proven)}` },
    };
  },
  render: renderWork,
};

/** The head with those of the suggestions whose lines still stand. */
async function place(
  { repository, state }: StepContext,
  items: Item[],
): Promise<{ tree: string; unplaced: Map<Item, Unplaced> }> {
  const files = await repository.files(state.head);
  const byFile = groupedBy(items, ({ suggestion }) => `${suggestion?.path}`);
  const present = [...byFile.keys()].filter((path) => files.get(path)?.mode.startsWith("100"));
  const filtered = await filtersOf(repository, [state.base.sha, state.head], present);
  const edits: [string, Edit][] = [];
  const unplaced = new Map<Item, Unplaced>();
  for (const [path, own] of byFile) {
    const bytes = present.includes(path) && !filtered.has(path) ? await repository.bytes(state.head, path) : null;
    const result = placeSuggestions(
      bytes && isUtf8(bytes) ? bytes.toString() : null,
      own.flatMap(({ suggestion }) => suggestion ?? []),
    );
    for (const [index, why] of result.unplaced) unplaced.set(own[index] as Item, why);
    if (result.text !== null) edits.push([path, { mode: `${files.get(path)?.mode}`, content: result.text }]);
  }
  return { tree: await repository.edit(state.head, edits), unplaced };
}

/** All together, since one may need another. Failing that, each is added in turn to those that have passed. */
async function choose(context: StepContext, placed: Item[]): Promise<{ passed?: Passed; refused: Map<Item, string> }> {
  const refused = new Map<Item, string>();
  if (placed.length === 0) return { refused };
  const attempt = await trialsFor(context);
  let items = placed;
  let together = await attempt(items);
  while ("undone" in together) {
    for (const item of together.undone) refused.set(item, UNDONE);
    items = items.filter((item) => !refused.has(item));
    if (items.length === 0) return { refused };
    together = await attempt(items);
  }
  if ("items" in together) return { passed: together, refused };
  let passed: Passed | undefined;
  const isWorthIt = items.length > 1 && items.length <= MOST_TRIED_ALONE;
  for (const item of items) {
    const trial = isWorthIt ? await attempt([...(passed?.items ?? []), item]) : together;
    if ("items" in trial) passed = trial;
    else if ("undone" in trial) refused.set(item, UNDONE);
    else refused.set(item, `gate 4 refused it.\n${cutAtLine(trial.faults.join("\n"), 3_000)}`);
  }
  return { passed, refused };
}

async function trialsFor(context: StepContext): Promise<(items: Item[]) => Promise<Trial>> {
  const { repository, state } = context;
  const { testbed } = await testbedFor(context);
  const checks = commandChecksFor(context, testbed);
  return async (items) => {
    const { tree: written } = await place(context, items);
    const objections = await objectionsTo({ context, testbed, tree: written });
    if (objections.length > 0) return { faults: objections.map(worded) };
    const tidier = new Tidier(checks, authoredFiles(state));
    const tree = await tidier.tidy(state.head, written);
    if (tree === (await repository.treeOf(state.head))) return { undone: items };
    const undone: Item[] = [];
    for (const item of tree === written ? [] : items) {
      const { suggestion } = item;
      if (suggestion && isOutstanding((await repository.read(tree, suggestion.path)) ?? "", suggestion))
        undone.push(item);
    }
    if (undone.length > 0) return { undone };
    const revision = { context, testbed, tree, generated: tidier.generated() };
    const proven = await proveRevision(revision);
    const grants = grantsUsed(grantsBySuggestions(items), bentIn(proven.proof));
    const faults = revisionFaults(context, proven, { grants }).map(worded);
    if (faults.length === 0) faults.push(...(await quickFaults(context, checks, tree)));
    return faults.length > 0 ? { faults } : { items, revision, proven, grants };
  };
}
