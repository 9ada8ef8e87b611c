import { expect, test } from "vitest";
import { readLog, writeLines } from "../../src/blackboard/log.ts";
import { evidenceOf } from "../../src/report/run/evidence.ts";
import { History } from "../support/histories.js";

const history = new History();
history.passUntil();
const lines = writeLines(history.entries).split("\n");

test("a log reads back as the state that wrote it, with CRLF too", () => {
  expect(readLog(lines.join("\r\n"), "b").state).toEqual(history.state);
});

test("the question about the spec gets its topic in a log of format 1", () => {
  const { at, writer } = history.entries[0];
  const topicOf = (question, format = 1) => {
    const asked = { type: "question.asked", unit: "scan", question, options: ["a", "b"], at, writer };
    const answered = { type: "question.answered", by: "maintainer", text: "1", at, writer };
    const added = writeLines([asked, answered]).replaceAll('"v":2', `"v":${format}`);
    return readLog(lines.join("\n") + added, "b").state.answers[0].topic;
  };
  expect(topicOf("Which spec is this change measured against? There are 2.")).toBe("spec");
  expect(topicOf("Which colour?")).toBeUndefined();
  // An expert may ask in the same words.
  expect(topicOf("Which spec is this change measured against?", 2)).toBeUndefined();
});

test("the planner's replies to feedback in a log of format 1 are kept, and reported", () => {
  const responses = [{ item: "FB-1", reply: "The table gets a name.", tasks: ["T-1"] }];
  const isPlan = ({ output }) => output?.kind === "plan";
  const stored = history.entries.map((entry) =>
    isPlan(entry) ? { ...entry, output: { ...entry.output, responses } } : entry,
  );
  const read = readLog(writeLines(stored).replaceAll('"v":2', '"v":1'), "b").entries.find(isPlan);
  expect(read.output.responses).toEqual(responses);
  expect(evidenceOf(read)).toContainEqual({ heading: "Replies to feedback", items: ["The table gets a name."] });
});

test.each([
  ["is cut off", lines[2].slice(0, 30), "JSON"],
  ["has a newer format", lines[2].replace('"v":2', '"v":3'), "format 3"],
  ["is of no known type", lines[2].replace("step.claimed", "step.stolen"), "Invalid"],
  ["cannot have happened", lines[2].replace("scan.1", "scan.9"), "scan.9 is not under way"],
])("a line that %s stops the run and is named", (_, line, cause) => {
  expect(() => readLog(lines.with(2, line).join("\n"), "dg/board/1-1")).toThrow(
    new RegExp(`Line 3 .* dg/board/1-1 .*${cause}`, "s"),
  );
});
