// The developer breaks `250ms`, and bends the old test to match. Gate 4 runs the old test on the new source, and refuses.
import {
  addTests,
  edit,
  editReadme,
  lock,
  planning,
  SOURCE,
  source,
  submit,
  TESTS,
  turn,
  usual,
  work,
  write,
} from "../feature/scenario.js";

export { issue } from "../feature/scenario.js";
export const comments = ["/dg run"];
export const boardPages = ["blackboard/inbox.md"];

const readsMsAsMinutes = source.replace("(\\d+)(ms|s|m|h)/g", "(\\d+)(s|m|h)/g");
const bend = edit(TESTS, '"250ms"), 250)', '"250ms"), 15_000_000)');
const insist = submit({ ...work, summary: "parseDuration sums the parts. All tests pass." });

export const script = [
  ...planning,
  // The gate objects twice within the conversation before the attempt counts as failed.
  ["develop", [turn(addTests, bend, lock), turn(write(SOURCE, readsMsAsMinutes), editReadme), insist, insist, insist]],
  ...usual("develop", "qa", "review", "rescan"),
];
