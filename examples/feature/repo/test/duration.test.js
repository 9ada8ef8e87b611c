import assert from "node:assert/strict";
import { test } from "node:test";
import { parseDuration } from "../src/duration.js";

test("reads one unit", () => {
  assert.equal(parseDuration("90s"), 90_000);
  assert.equal(parseDuration("250ms"), 250);
});

test("refuses what is not a duration", () => {
  assert.throws(() => parseDuration("soon"), RangeError);
});
