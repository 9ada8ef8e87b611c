import { expect, onTestFinished, vi } from "vitest";
import { redCommitsOf } from "../../src/blackboard/work.ts";
import { STEPS } from "../../src/steps/index.ts";
import { shareTestRuns } from "../support/shared-runs.js";

const recordings = new Map();
const keyOf = (phase, step) => `${expect.getState().testPath} ${phase} ${step}`;

export const isRecorded = (step) => recordings.has(keyOf("", step));

/**
 * Each step really runs until it has passed once in this test file, and from then on that result is played back, with
 * its cost and its changes. All that surrounds a step stays real. Returns the list of the steps run, as "<run> <step>".
 * A step runs once more for each new `phase`.
 */
export function replaySteps({ except = [], phase = () => "" } = {}) {
  shareTestRuns();
  const performed = [];
  const real = new Map([...new Set(Object.values(STEPS))].map((step) => [step, step.run]));
  for (const [step, run] of real) {
    const spy = vi.spyOn(step, "run").mockImplementation(async (context) => {
      const name = context.unit.step;
      performed.push(`${context.state.run} ${name}`);
      if (except.includes(name)) return run(context);
      // The analyst says of a revision what it said of the change.
      const asBefore = name === "review-again" && context.expert && recordings.has(keyOf(phase(), "review"));
      const key = keyOf(phase(), asBefore ? "review" : name);
      if (recordings.has(key)) return play(recordings.get(key), context);
      const result = await run(context);
      if (result.ending.kind === "pass") recordings.set(key, await record(result, context));
      return result;
    });
    onTestFinished(() => spy.mockRestore());
  }
  return performed;
}

async function record({ head, ...result }, { repository, state, budget }) {
  const changes = head ? await repository.changes(state.head, head) : [];
  const edits = await Promise.all(changes.map(async ({ path }) => [path, await repository.bytes(head, path)]));
  // The board keeps the red commits, which have a history of their own.
  const reds = redCommitsOf(result.output).filter((sha) => repository.known.has(sha));
  const pack = reds.length > 0 && (await repository.pack(reds));
  return { result: structuredClone(result), edits, pack, dollars: budget.spent };
}

async function play({ result, edits, pack, dollars }, { repository, state, unit, budget }) {
  budget.spent = dollars;
  if (pack) await repository.git(["unpack-objects", "-q"], { input: pack });
  if (edits.length === 0) return structuredClone(result);
  const head = await repository.commit(
    await repository.edit(state.head, edits),
    state.head,
    `${state.run} ${unit.key}`,
  );
  return { ...structuredClone(result), head };
}
