import { expect, test } from "vitest";
import { parseCommand } from "../../../src/github/read/commands/parse-command.ts";
import { History } from "../../support/histories.js";

const { command } = parseCommand("/dg pause");

test("the running step finishes, and no other starts", () => {
  const history = new History();
  expect(history.say(command)).toBeUndefined();
  expect(history.passUntil()).toEqual(["scan"]);
  expect(history.state.paused).toBeTruthy();
});

test("a run that has ended refuses it", () => {
  const history = new History();
  history.say({ name: "cancel" });
  expect(history.say(command)).toBe("ended");
});
