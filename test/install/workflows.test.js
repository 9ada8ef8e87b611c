import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { checkFiles } from "../../src/install/workflows.ts";
import { tempDir, writeFiles } from "../support/repos.js";

const SHIPPED = new URL("../../workflows/", import.meta.url);

test.each([
  ["dev-genius.yml", "", "", /is in this checkout/],
  ["dev-genius.yml", "  workflow_run:", "  pull_request_review:\n  workflow_run:", /dev-genius.yml listens to reviews/],
  ["dev-genius.yml", "  workflow_run:", "  fork:", /dev-genius.yml does not listen to workflow_run/],
  ["dev-genius-relay.yml", "  pull_request_review_comment:", "  fork:", /not listen to pull_request_review_comment/],
])("dg doctor judges %s with %j as %j", async (edited, old, text, finding) => {
  const originals = {};
  for (const name of readdirSync(SHIPPED)) {
    const source = readFileSync(new URL(name, SHIPPED), "utf8");
    originals[`.github/workflows/${name}`] = name === edited ? source.replace(old, text) : source;
  }
  const root = tempDir();
  writeFiles(root, originals);
  expect((await checkFiles(root, { version: "1", app: false, generated: [], originals })).text).toMatch(finding);
});
