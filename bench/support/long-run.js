// A long log, and the two things that are timed on it. It imports TypeScript, so it is bundled before it runs.
import { task } from "../../examples/feature/scenario.js";
import { readLog, writeLines } from "../../src/blackboard/log.ts";
import { sharedPages } from "../../src/blackboard/pages.ts";
import { settle, settleInPlace } from "../../src/pipeline/decide/decide.ts";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { liveUnits } from "../../src/pipeline/state.ts";
import { statusComment } from "../../src/report/github/comments.ts";
import { Links } from "../../src/report/github/links.ts";
import { AT, CLAIM, OUTPUTS, PLAN, passing, START } from "../../test/support/histories.js";

const STAMP = { at: AT, writer: "1" };
/** How the successive attempts at a task are rejected, which makes 50 events of each task. */
const SETBACKS = { develop: ["RETRY"], qa: ["BUG", "BUG"], review: ["FINDING"] };
const PROOF = { verdict: "proven", failToPass: [], alreadyFailing: [], passed: 1, findings: [] };

function outputsFor(size) {
  const tasks = Array.from({ length: size }, (_, index) => ({
    ...task,
    id: `T-${String(index).padStart(3, "0")}`,
    files: { create: [`src/${String(index).padStart(3, "0")}.js`], modify: [], test: [] },
  }));
  const responses = tasks.map(({ id }) => ({ ...OUTPUTS.architecture.architecture.responses[0], task: id }));
  const architecture = { responses, contracts: [], decisions: [] };
  return {
    scan: OUTPUTS.scan,
    plan: { ...OUTPUTS.plan, plan: { ...PLAN, tasks } },
    architecture: { kind: "architecture", architecture },
  };
}

function resultOf({ step, tasks: [id], attempts, live }, outputs) {
  const signal = SETBACKS[step]?.[attempts - 1];
  const verdict = { passed: false, subject: "s", summary: "no", signal, reasons: ["why"] };
  if (signal) return { ...passing(live.id), outcome: { kind: "verdict", verdict } };
  if (step !== "develop") return passing(live.id, outputs[step]);
  const none = { commits: [], dependencies: [], doubts: [], evidence: [], reopened: [] };
  const work = { kind: "work", task: id, from: "base", files: [`src/${id.slice(2)}.js`], lines: 9, summary: "Done" };
  return passing(live.id, { ...work, ...none, proof: PROOF }, live.id);
}

/** A run of that many tasks, one to a batch, up to the last task's last review. `result` is what that job records. */
export function longRun(size) {
  const outputs = outputsFor(size);
  const entries = [{ ...START, waitsForApproval: false, cap: { dollars: 1e4, minutes: 1e5 }, ...STAMP }];
  const state = fold(entries);
  entries.push(...settleInPlace(state, [], STAMP));
  for (;;) {
    const [unit] = liveUnits(state);
    const result = [{ ...CLAIM, attempt: unit.live.id }, resultOf(unit, outputs), { type: "run.published" }];
    if (unit.key === `review.B${size}` && unit.attempts === 2) return { log: writeLines(entries), result };
    entries.push(...settleInPlace(state, result, STAMP));
  }
}

export const entriesOf = ({ log }) => readLog(log, "board").entries;

export const foldAndDecide = (entries, { result }) => settleInPlace(fold(entries), result, STAMP);

/** Reads the log, copies the state, decides, and renders the board's pages and the status comment. */
export function wholeJob({ log, result }) {
  const board = readLog(log, "board");
  const { state, entries } = settle(board.state, result, STAMP);
  return [
    sharedPages(state, [...board.entries, ...entries]),
    statusComment(state, new Links("https://github.example/acme/demo", state)),
  ];
}
