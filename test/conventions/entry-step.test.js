import { expect, test } from "vitest";
import { addTests, call, SOURCE, source, submit, turn, work } from "../../examples/feature/scenario.js";
import { attentionOf } from "../../src/report/sections/attention.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { withEntry } from "../../src/steps/develop/changelog.ts";
import { PLAIN } from "../../src/text/escape.ts";
import { featureRepo, plannedRun } from "../support/local-run.js";
import { git } from "../support/repos.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { customsOf } from "./history.js";

shareTestRuns();

const LOG = "# Log\n\n## v12\n\n- Old.\n";
const write = (path, content) => call("write_file", { path, content });

test("a task follows the settings past a broken commitlint file, and its entry is checked and added once", async () => {
  const settings = "conventions: { subjects: conventional, signOff: true, changelog: NEWS.md }";
  const dir = featureRepo({ "NEWS.md": LOG, ".commitlintrc.json": "{ broken" });
  const history = await customsOf(dir, parseSettings(settings).conventions);
  const turns = [
    turn(addTests, call("lock_tests"), write(SOURCE, source), write("NEWS.md", "- New.\n"), call("submit", work)),
    turn(write("NEWS.md", LOG)),
    submit(work),
  ];
  const local = await plannedRun({ dir, settings, scan: { history }, script: [["develop", turns]] });
  const { status, accepted } = await local.next();
  expect(status).toBe("passed");
  expect(local.told("develop").join("\n")).toContain("NEWS.md may gain lines, and must lose none");
  expect(git(dir, "log", "-1", "--format=%B", "dg/work/local-1")).toMatch(/^feat: [a-z].*\nSigned-off-by: /s);
  expect(git(dir, "show", "dg/work/local-1:NEWS.md")).toMatch(/^# Log\n\n## Unreleased\n\n- .+\n\n## v12\n\n- Old\.$/);

  const [{ repository }, { state }] = [local.host.remote, local.run];
  expect(attentionOf(state, accepted, PLAIN).notes.join("\n")).toContain(".commitlintrc.json could not be read");
  const deleted = await repository.edit(state.head, [["NEWS.md", LOG]]);
  expect(await withEntry({ repository, state }, state.plan.tasks[0], deleted)).toEqual({ tree: deleted, faults: [] });
});
