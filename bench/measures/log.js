// A log of 200 tasks and 10,000 events against a tenth of that, in processor time.
import { pathToFileURL } from "node:url";
import { bundled } from "../support/bundle.js";

const ROUNDS = 15;

function processorTime(works) {
  const before = process.cpuUsage();
  for (const work of works) work();
  const { user, system } = process.cpuUsage(before);
  return user + system;
}

/** Ten small logs take turns with one large one, so that both sides read as much memory and leave as much garbage. */
function ratioOf(prepare, small, large) {
  const ratios = Array.from({ length: ROUNDS }, () => {
    const tenth = processorTime(Array(10).fill(small).map(prepare)) / 10;
    return processorTime([prepare(large)]) / tenth;
  });
  return ratios.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
}

export async function measure() {
  const outfile = await bundled('export * from "./bench/support/long-run.js";', "long-run.mjs");
  const { longRun, entriesOf, foldAndDecide, wholeJob } = await import(pathToFileURL(outfile));
  const [small, large] = [longRun(20), longRun(200)];
  // Each round has entries of its own, as a job does, so that no hash is remembered from the last.
  const folding = (run) => foldAndDecide.bind(null, entriesOf(run), run);
  const job = (run) => () => wholeJob(run);
  return [
    { what: "Events in the log of 200 tasks", value: entriesOf(large).length, least: 10_000 },
    { what: "Fold and decide, times a tenth of that log", value: ratioOf(folding, small, large), most: 12 },
    { what: "The same with parsing and rendering, times", value: ratioOf(job, small, large), most: 12 },
  ];
}
