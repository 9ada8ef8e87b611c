import { expect, test } from "vitest";
import { onFailedCi } from "../../src/pipeline/failed-ci.ts";
import { alsoToldOn } from "../../src/pipeline/surroundings.ts";
import { History } from "../support/histories.js";

function delivered() {
  const history = new History({ waitsForApproval: false });
  history.passUntil();
  return history.add({ type: "post.made", key: "pull-request", id: 2, url: "pull" });
}

/** Fails checks on the head, and tells what follows: the number of the mend that each joins, or why it is only reported. */
function fail(history, own, inherited = [], head = history.state.head) {
  const item = (title) => ({ kind: "ci", source: `ci-${head}-${title}`, title, text: "not ok" });
  const events = onFailedCi(history.state, head, { own: own.map(item), inherited: inherited.map(item) });
  history.add(...events);
  return events.flatMap(({ items = [], unmended = [] }) =>
    [...items, ...unmended].map(({ title, mend, why }) => `${title} ${why ?? mend.number}`),
  );
}

test("CI is mended for two heads, and a failure that comes again or later on the same head adds no mend", () => {
  const history = delivered();
  const push = (head) => history.add({ type: "head.moved", head });
  expect(fail(history, ["test"])).toEqual(["test 1"]);
  expect(fail(history, ["test", "lint"])).toEqual(["lint 1"]);
  push("second");
  expect(fail(history, ["test"])).toEqual(["test 2"]);
  push("third");
  expect(fail(history, ["test"])).toEqual(["test limit"]);
  expect(fail(history, ["test"])).toEqual([]);
});

test("what the base fails is reported once in a run, and leaves it ready", () => {
  const history = delivered();
  expect(fail(history, [], ["audit"])).toEqual(["audit base"]);
  expect(history.state.ready).toBeDefined();
  history.add({ type: "head.moved", head: "second" });
  expect(fail(history, [], ["audit"])).toEqual([]);
});

test.each([
  ["paused", { type: "run.paused", by: "maintainer" }, []],
  ["stopped", { type: "run.stopped", cause: "error", message: "No", fix: "Retry" }, []],
  ["over", { type: "run.ended", outcome: "cancelled", note: "No" }, []],
  ["on a later head", { type: "head.moved", head: "second" }, []],
  [
    "out of dollars",
    { type: "budget.changed", by: "maintainer", cap: { dollars: 0.5, minutes: 300 } },
    ["test budget"],
  ],
  ["out of minutes", { type: "budget.changed", by: "maintainer", cap: { dollars: 10, minutes: 1 } }, ["test budget"]],
])("a run that is %s mends nothing", (_, event, expected) => {
  const history = delivered();
  const { head } = history.state;
  expect(fail(history.add(event), ["test"], [], head)).toEqual(expected);
});

test("what follows a command or a mend on the pull request is told there, until the issue is spoken on", () => {
  const history = delivered();
  const say = (on) =>
    history.add({ type: "command.received", id: "1", by: "maintainer", name: "retry", writtenAt: history.now, on });
  const before = history.state.events;
  expect([alsoToldOn(say("pull").state), alsoToldOn(history.state, before)]).toEqual([2, undefined]);
  expect(alsoToldOn(say(undefined).state)).toBe(2);
  expect(alsoToldOn(say("issue").state)).toBeUndefined();
  fail(history, ["test"]);
  expect(alsoToldOn(history.state)).toBe(2);
});
