import { chmodSync, cpSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { plan, submit, task, usual } from "../../examples/feature/scenario.js";
import { rulesFrom } from "../../src/steps/shared/commitlint.ts";
import { machine } from "../cli/machine.js";
import { open } from "../proof/support.js";
import { commitFiles, git, makeRepo, writeFiles } from "../support/repos.js";
import { FEATURE_REPO } from "../support/stage.js";

// It prints what commitlint 19 prints, for settings that only running them can tell.
const COMMITLINT = `#!/usr/bin/env node
const rules = require(require("path").resolve(process.argv[process.argv.indexOf("--config") + 1])).rules;
if (process.argv.includes("--print-config")) console.log(JSON.stringify({ rules }));
else if (/^[\\w()]+: [A-Z]/.test(require("fs").readFileSync(0, "utf8"))) {
  console.log("✖   subject must not be sentence-case [subject-case]\\n\\n✖   found 1 problems, 0 warnings");
  process.exit(1);
}
`;

test("the repository's commitlint gives the types, and its refusal of a subject goes back to the planner", async () => {
  const dir = makeRepo({ ".gitignore": "node_modules\n" });
  cpSync(FEATURE_REPO, dir, { recursive: true });
  writeFiles(dir, { "tools/cli.cjs": COMMITLINT });
  chmodSync(join(dir, "tools/cli.cjs"), 0o755);
  const devDependencies = { "@commitlint/cli": "file:tools" };
  commitFiles(dir, {
    "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" }, devDependencies }, null, 2),
    ".github/dev-genius.yml": "conventions: { signOff: true, changelog: NEWS.md }",
    "NEWS.md": "# News\n",
    "tools/package.json": JSON.stringify({
      name: "@commitlint/cli",
      version: "19.0.0",
      bin: { commitlint: "cli.cjs" },
    }),
    "commitlint.config.cjs": `const types = ["feature", "bug"];
module.exports = { rules: { "type-enum": [2, "always", types], "subject-case": [2, "never", ["sentence-case"]] } };`,
  });
  const refused = { ...plan, tasks: [{ ...task, title: "ISO-like 'parts' add up" }] };
  const { dg, model } = await machine([
    ...usual("scan"),
    ["plan", [submit(refused), submit(plan)]],
    ...usual("architecture", "docs"),
  ]);
  const { all } = await dg(dir, [
    "plan",
    "--no-sandbox",
    "`parseDuration` should add up several parts. A repeat should be refused with a message that names the unit.",
  ]);
  expect(all).toContain("Plan 1");
  expect(model.unused()).toEqual([]);
  expect(JSON.stringify(model.requestsOf("plan").at(-1).messages.at(-1))).toMatch(
    /feature: ISO-like 'parts' add up.*\[subject-case\]/,
  );
  expect(git(dir, "show", "dg/board/local-1:.dev-genius/events.jsonl")).toMatch(
    /"commitlint":"commitlint.config.cjs","signOff":{"source":"settings".*"changelog":{"form":"file","path":"NEWS.md"/,
  );
});

test("commitlint 18, which refuses a format for its settings, is still used", async () => {
  const content = '#!/bin/sh\ncase "$*" in *json*) echo Unknown argument: json; exit 1 ;; esac; echo "{ rules: {} }"\n';
  const files = { "node_modules/.bin/commitlint": { mode: "100755", content } };
  const { testbed, base } = await open(files, { commands: { test: "true" } });
  expect(await rulesFrom(async () => testbed, base)(".commitlintrc.cjs")).toEqual({});
});
