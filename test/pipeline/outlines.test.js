import { expect, test } from "vitest";
import { OUTLINES } from "../../src/pipeline/flows/built-in.ts";
import { inOrder } from "../../src/pipeline/flows/reshape.ts";

test.for(Object.entries(OUTLINES))("the %s flow lists each step after those that it needs", ([, { steps }]) => {
  expect(steps.map(({ name }) => name)).toEqual(inOrder(steps).steps.map(({ name }) => name));
});
