import { expect, test } from "vitest";
import { onlyForPeople } from "../../src/steps/sync/conflicts.ts";

test("conflicts in manifests, lockfiles and workflows are left to a person, and source with such a name is not", () => {
  const reserved = [".github/ci.yml", "app/package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "go.sum"];
  const source = ["src/clock.js", "src/lock.ts", "block.md", "src/my-package.json"];
  expect([...reserved, ...source].filter(onlyForPeople)).toEqual(reserved);
});
