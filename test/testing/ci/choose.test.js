import { expect, test } from "vitest";
import { job, read, texts } from "./support.js";

test("two runners of one kin do not both run the same tests", async () => {
  const files = { "pyproject.toml": "[project]\nname = 'a'", "tests/test_a.py": "" };
  const recipe = await read({ a: job(["pytest"]), b: job(["python -m unittest"]) }, files);
  expect(texts(recipe.test)).toEqual(["pytest"]);
});
