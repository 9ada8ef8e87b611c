import type { Evidence, OutputOf } from "../../domain/outputs/outputs.ts";
import { owesRed } from "../../domain/outputs/plan.ts";
import { testsFor } from "../../expert/judging/evidence.ts";
import { planOf, tasksOf, worksOf } from "../../expert/lookups.ts";
import type { StepContext } from "../../expert/step.ts";
import { passedIds } from "../../expert/testbed.ts";
import { accepted } from "../../pipeline/state.ts";
import { mutantsOf, mutated } from "../../proof/mutants/make.ts";
import { readSource } from "../../proof/source.ts";
import { parse } from "../../syntax/parse.ts";
import type { Testbed, TestResult, TestRun } from "../../testing/testbed.ts";
import { applied, type Edits } from "../../workspace/git/changes.ts";
import { withOnlyTests } from "./placing.ts";

/** Each costs one run of a few tests. */
const MOST_PROBES = 6;

/** QA's tests, once they have passed. */
export interface Candidate {
  context: StepContext;
  testbed: Testbed;
  /** The head with all of QA's files, and its run. */
  tree: string;
  suite: TestRun;
  own: TestResult[];
  evidence: Evidence[];
  /** The changed lines that the suite does not run without QA's tests. */
  missed: Map<string, number[]>;
}

/** By test id, what it shows that the developer's tests miss. */
export type Worth = Map<string, string>;

export type Caught = NonNullable<OutputOf<"verification">["caught"]>;

/** Nothing is run unless the developer's tests are known to miss something. */
export async function worthOf(candidate: Candidate): Promise<{ worth: Worth; caught: Caught }> {
  const worth: Worth = new Map();
  const caught: Caught = [];
  if (candidate.own.length > 0)
    for (const add of [addCriteria, addMutants, addLines]) await add(candidate, worth, caught);
  return { worth, caught };
}

/** Gate 8 counts only the pull request's tests, so whatever it would need of QA's must join. */
async function addCriteria({ context, testbed, tree, suite, own, evidence }: Candidate, worth: Worth): Promise<void> {
  const { repository, state } = context;
  const works = accepted(state, "work");
  const [passed, red] = [passedIds(suite), new Set(works.flatMap(({ proof }) => proof.failToPass))];
  const cited = [...works.flatMap((work) => work.evidence), ...evidence];
  const { requirements, tasks } = planOf(state);
  const isOwn = (id: string): boolean => own.some((test) => test.id === id);
  for (const task of tasksOf(context)) {
    for (const criterion of task.criteria.filter(({ check }) => check === "test")) {
      const tests = testsFor(criterion, cited).filter((id) => passed.has(id));
      const offered = own.filter(({ id }) => tests.includes(id));
      const siblings = tasks
        .flatMap(({ criteria }) => criteria)
        .filter((one) => one.requirement === criterion.requirement);
      const isPresent = requirements.some(({ id, status }) => id === criterion.requirement && status === "present");
      const lacksRed =
        owesRed(task) && !isPresent && !siblings.some((one) => testsFor(one, cited).some((id) => red.has(id)));
      let needed = tests.every(isOwn) ? offered : [];
      if (lacksRed && offered.length > 0) {
        const changes = await repository.changes(state.base.sha, tree);
        const redTree = await repository.edit(
          state.base.sha,
          applied(changes.filter(({ path }) => testbed.sideOf(path) === "tests")),
        );
        const passedThere = passedIds(await testbed.probe(redTree, offered));
        const failing = offered.filter(({ id }) => !passedThere.has(id));
        if (failing[0]) {
          needed = failing;
          red.add(failing[0].id);
        }
      }
      if (needed[0] && !needed.some(({ id }) => worth.has(id))) worth.set(needed[0].id, `It shows ${criterion.id}.`);
    }
  }
}

async function addMutants(
  { context, testbed, tree, suite, own }: Candidate,
  worth: Worth,
  caught: Caught,
): Promise<void> {
  const { repository, state } = context;
  const works = worksOf(state, tasksOf(context));
  const survivors = works.flatMap(({ proof }) => proof.findings.filter(({ code }) => code === "mutant-survived"));
  if (survivors.length === 0) return;
  const changes = (await repository.changes(state.base.sha, tree)).filter(({ path }) =>
    survivors.some(({ file }) => file === path),
  );
  const mutants = (await readSource(repository, changes)).edits
    .flatMap(mutantsOf)
    .filter((one) =>
      survivors.some(({ file, line, after }) => file === one.path && line === one.line && after === one.after),
    );
  // Gate 4 tried only the tests that went red, and an older one beside them may notice.
  const files = works.flatMap((work) => work.files);
  const rivals = suite.tests.filter(
    (test) => test.status === "passed" && files.includes(test.file) && !own.includes(test),
  );
  const modes = await repository.files(tree);
  for (const mutant of mutants.slice(0, MOST_PROBES)) {
    const broken = await repository.edit(tree, [
      [mutant.path, { mode: `${modes.get(mutant.path)?.mode}`, content: mutated(mutant) }],
    ]);
    const run = await testbed.probe(broken, [...own, ...rivals], { seconds: Math.ceil(5 + 3 * suite.seconds) });
    const failed = run.tests.filter(({ status }) => status === "failed");
    const killers = failed.filter(({ id, crashed }) => !crashed && own.some((test) => test.id === id));
    const isNoticed = failed.some(({ id }) => worth.has(id) || rivals.some((test) => test.id === id));
    if (killers[0] && !isNoticed) worth.set(killers[0].id, `It notices when ${mutant.path}:${mutant.line} is broken.`);
    if (killers[0] || isNoticed) caught.push({ file: mutant.path, line: mutant.line, after: mutant.after });
  }
}

async function addLines(
  { context: { repository }, testbed, tree, own, missed }: Candidate,
  worth: Worth,
): Promise<void> {
  const cover = [...missed.keys()];
  if (cover.length === 0) return;
  const reach = async (tests: TestResult[]): Promise<{ lines: string[]; ran: Set<string> }> => {
    // Not every runner can pick tests out of a file.
    const edits: Edits = [];
    for (const path of tests.length < own.length ? new Set(tests.map(({ file }) => file)) : []) {
      const text = withOnlyTests(await parse(path, await repository.read(tree, path)), tests);
      if (text) edits.push([path, { mode: `${(await repository.files(tree)).get(path)?.mode}`, content: text }]);
    }
    const run = await testbed.probe(edits.length > 0 ? await repository.edit(tree, edits) : tree, tests, { cover });
    const lines = [...missed].flatMap(([path, numbers]) =>
      numbers.filter((line) => run.executed?.get(path)?.has(line)).map((line) => `${path}:${line}`),
    );
    return { lines, ran: passedIds(run) };
  };
  let open = (await reach(own)).lines;
  const queue = own.toSorted((a, b) => Number(worth.has(b.id)) - Number(worth.has(a.id)));
  const size = Math.ceil(queue.length / MOST_PROBES);
  while (open.length > 0 && queue.length > 0) {
    const { lines, ran } = await reach(queue.splice(0, size));
    const gained = open.find((line) => lines.includes(line));
    for (const { id } of own) if (gained && ran.has(id) && !worth.has(id)) worth.set(id, `It runs ${gained}.`);
    open = open.filter((line) => !lines.includes(line));
  }
}
