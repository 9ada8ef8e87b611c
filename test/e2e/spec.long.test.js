import { expect, test } from "vitest";
import * as feature from "../../examples/feature/scenario.js";
import { DESIGN, files, issue, replies, scan, script } from "../../examples/spec/scenario.js";
import { bridgeGit } from "../support/git-bridge.js";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

bridgeGit();
shareTestRuns();

const { submit } = feature;
const briefOf = (stage, step, index = 0) =>
  stage.model
    .requestsOf(step)
    .filter(({ messages }) => messages.length === 1)
    .at(index).messages[0].content[0].text;

test("a design in prose leads to a draft, a deferral, and ids that the next run keeps", async () => {
  const stale = { ...scan, requirements: [{ ...scan.requirements[0], quote: "counts twice" }] };
  const requoted = {
    ...scan,
    requirements: [{ ...scan.requirements[2], id: "R-1", quote: "A duration with a minus sign is refused." }],
    fromSpec: [{ id: "S-2", status: "missing" }],
  };
  const ask = feature.turn(feature.call("ask", { question: "?", options: ["a", "b"] }));
  const stage = await featureStage({
    files,
    issue,
    script: [
      ["scan", [submit(stale), ...replies.scan]],
      ...script.slice(1),
      ["scan", [submit(requoted)]],
      ["plan", [ask]],
    ],
  });
  const { github } = stage;
  await stage.say("/dg plan");
  expect(briefOf(stage, "scan")).not.toContain("counts twice");
  expect(JSON.stringify(stage.model.requestsOf("scan")[1].messages.at(-1))).toContain(
    "not in the request or the live text",
  );
  expect(stage.lastPost()).toMatch(
    /Measured against `.di\/phases\/07_documentation`.*Out of scope \(1\): formatting.*\| S-3 \|/s,
  );

  await stage.say("/dg approve");
  expect(briefOf(stage, "qa")).toMatch(/Errors are one sentence.*names overlap/s);
  expect(briefOf(stage, "qa")).not.toContain("No parser library");
  expect(briefOf(stage, "review")).toContain("No parser library");
  const finish = () => github.statuses("dg/work/1-1").find(({ context }) => context === "dg/8-finish").state;
  expect([github.pulls[0].draft, finish(), ...github.labels(1)]).toEqual([true, "pending", "dg:needs-you"]);
  expect(github.pulls[0].body).toMatch(/^<!--.*\n\*\*2 of 3 requirements proven, 1 missing/);
  expect(stage.lastPost()).toMatch(/1 requirement not proven.*S-3.*pass without the change too.*\/dg defer/s);

  await stage.say("/dg defer S-1 ignore");
  expect(stage.lastPost()).toContain("Those that are: S-3.");
  await stage.say("/dg defer s-3 debt");
  expect([github.pulls[0].draft, finish(), ...github.labels(1)]).toEqual([false, "success", "dg:done"]);
  expect(github.pulls[0].body).toMatch(
    new RegExp(
      `1 deferred.*Part of #1.*Not proven.*deferred by maintainer to #3.*### Proven.*${DESIGN}/architecture-spec/arch-spec-INDEX.md:3`,
      "s",
    ),
  );
  expect(github.pulls[0].body).not.toMatch(/closes/i);
  expect(github.requests.filter(({ method, path }) => method === "POST" && path.endsWith("/issues"))).toMatchObject([
    { body: { title: expect.stringContaining("S-3"), body: expect.stringContaining("minus sign") } },
  ]);

  const next = github.openIssue({ title: "Finish the design", body: "" }).number;
  github.comment(next, "maintainer", "/dg plan");
  await stage.drain();
  expect(briefOf(stage, "scan", -1)).toContain("S-1: A duration of several parts");
  const { output } = stage.events(`${next}-1`).find((event) => event.output?.kind === "scan");
  expect(output.requirements.map(({ id }) => id)).toEqual(["S-2", "S-3"]);
});

test("with several specs it asks; a change to the chosen one goes to the planner, and only a changed plan is approved again", async () => {
  const PATH = "specs/002-compound/spec.md";
  const specWith = (second, more = "") =>
    `# Compound\n\n## Requirements\n\n- **FR-001**: Parts MUST add up.\n- **FR-002**: ${second}\n- **FR-003**: Weeks MUST be read.\n${more}`;
  const criteria = feature.task.criteria.map((criterion) => ({
    ...criterion,
    requirement: criterion.requirement.replace("R-", "FR-00"),
  }));
  const plan = { ...feature.plan, tasks: [{ ...feature.task, criteria }] };
  const chosen = {
    ...feature.scan,
    requirements: [],
    fromSpec: ["FR-001", "FR-002"].map((id) => ({ id, status: "missing" })),
  };
  const afterPlan = ["architecture", "docs"].map((step) => [step, feature.replies[step]]);
  const changing = (text, turns) =>
    turns.with(-1, () => {
      github.commit({ [PATH]: text });
      return turns.at(-1);
    });
  const stage = await featureStage({
    files: {
      [PATH]: specWith("A repeated unit MUST be refused."),
      "specs/001-other/spec.md": "- **FR-001**: Something else.\n",
    },
    script: [
      ["scan", [submit(chosen)]],
      ["plan", [submit(plan)]],
      ...afterPlan,
      [
        "develop",
        changing(
          specWith("A repeated unit MUST be refused.", "- **FR-004**: Days MUST be read.\n"),
          feature.replies.develop,
        ),
      ],
      ["plan", [submit({ ...plan, specChange: { impact: "Days are not part of this." } })]],
      ["docs", feature.replies.docs],
      ["qa", changing(specWith("A repeated unit MUST be refused by name."), feature.replies.qa)],
      ["plan", [submit({ ...plan, specChange: { impact: "The task already names the unit." } })]],
      ...afterPlan,
    ],
  });
  const { github } = stage;
  await stage.say("/dg run");
  expect(stage.lastPost()).toMatch(/Which spec.*1\. specs\/001-other.*2\. specs\/002-compound.*3\. None/s);
  expect(stage.model.requests).toEqual([]);

  await stage.say("/dg answer 2");
  expect(briefOf(stage, "plan", 1)).toMatch(/change_in_the_spec.*FR-004/s);
  expect(stage.model.requestsOf("develop")).toHaveLength(feature.replies.develop.length);
  expect(stage.lastPost()).toMatch(
    /## Plan 2.*follows a change in the spec.*Out of scope \(1\): FR-003.*MUST be refused by name.*already names the unit/s,
  );
  expect(stage.model.unused()).toEqual([]);
});
