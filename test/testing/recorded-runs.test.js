import { expect, test } from "vitest";
import { recall, record } from "../../src/testing/recorded-runs.ts";

const result = (file, status, message) => ({ id: `${file} > it`, file, status, message });
const runOf = (...tests) => ({ tests, unloaded: [], trouble: null, failedSteps: [], output: "said", seconds: 3 });
const never = () => expect.unreachable();

async function slotWith(run, cover) {
  const texts = new Map();
  const store = { get: async (key) => texts.get(key) ?? null, put: async (key, text) => void texts.set(key, text) };
  await record({ store, key: "k", sightings: new Map([["a", new Map([[0, "built/a"]])]]), cover }, run);
  return { store, key: "k", sightings: new Map() };
}

test("a passing run comes back with where its files ran, and with its coverage only for the same files", async () => {
  const executed = new Map([["src", new Set([1, 2])]]);
  const slot = await slotWith({ ...runOf(result("a", "passed")), executed }, ["src"]);
  expect(await recall(slot, never)).toEqual({ ...runOf(result("a", "passed")), output: "" });
  expect(slot.sightings.get("a").get(0)).toBe("built/a");
  expect((await recall({ ...slot, cover: ["src"] }, never)).executed).toEqual(executed);
  expect(await recall({ ...slot, cover: ["src", "more"] }, never)).toBeUndefined();
});

test.for([{ trouble: "It hung." }, { failedSteps: ["eslint"] }])("a run with %o is not recorded", async (fault) => {
  expect(await recall(await slotWith({ ...runOf(result("a", "passed")), ...fault }), never)).toBeUndefined();
});

test("what failed is run again, and to pass alone clears nothing", async () => {
  const slot = await slotWith(runOf(result("a", "passed"), result("b", "failed", "then")));
  expect(await slot.store.get("k")).not.toMatch(/then|said/);
  const failing = async (files) => runOf(...files.map((file) => result(file, "failed", "now")));
  expect((await recall(slot, failing)).tests).toEqual([result("a", "passed"), result("b", "failed", "now")]);
  expect(await recall(slot, async () => runOf(result("b", "passed")))).toBeUndefined();
});
