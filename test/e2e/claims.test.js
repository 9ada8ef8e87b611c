import { expect, test } from "vitest";
import { replies } from "../../examples/feature/scenario.js";
import { tallyIn, tallyLine } from "../../src/github/read/job-tally.ts";
import { shareTestRuns } from "../support/shared-runs.js";
import { featureStage } from "../support/stage.js";

shareTestRuns();

test("of two jobs for one step only one pays; a lost runner is charged its slice, and a lost dispatch is made again", async () => {
  const killed = () => {
    stage.executor.kill();
    return { text: "too late" };
  };
  const stage = await featureStage({
    script: [
      ["scan", replies.scan],
      ["plan", [killed]],
      ["plan", replies.plan],
    ],
  });
  const { github, model } = stage;
  const next = () => github.runNext(stage.executor);
  github.comment(1, "maintainer", "/dg plan");
  await next();
  github.duplicate();
  await Promise.all([next(), next()]);
  expect(model.requestsOf("scan")).toHaveLength(replies.scan.length);
  expect(github.queue).toHaveLength(1);

  expect((await next()).conclusion).toBe("cancelled");
  github.comment(1, "maintainer", "/dg status");
  await next();
  expect(stage.lastPost()).toMatch(/Spent \$3\.\d\d of \$10\.00 \(an estimate/);

  github.drop();
  github.comment(1, "maintainer", "/dg retry");
  await next();
  await next();
  expect(stage.statusComments()).toEqual([expect.stringContaining("✅ `dg/1-plan`")]);
});

test("a job that fails after its calls is charged what its log says, and that is no estimate", async () => {
  let current;
  const unheard = () => {
    current.revoke();
    // Enough for the cheap tier's bill to show in cents.
    return { ...replies.scan[1], usage: { input_tokens: 150_000 } };
  };
  const stage = await featureStage({ script: [["scan", [unheard]]] });
  const { github } = stage;
  const next = () =>
    github.runNext((job) => {
      current = job;
      return stage.executor(job);
    });
  github.comment(1, "maintainer", "/dg plan");
  await next();
  expect((await next()).conclusion).toBe("failure");
  github.comment(1, "maintainer", "/dg status");
  await next();
  expect(stage.lastPost()).toMatch(/Spent \$0\.0[1-9] of \$10\.00(?! \(an estimate)/);
});

test("a tally counts only in a whole log, and where the job itself wrote it", () => {
  const line = (dollars) => tallyLine("scan.1", { dollars, inFlight: 0 });
  const END = "Cleaning up orphan processes";
  const spent = (...lines) => tallyIn(lines.map((text) => `2027-01-01T00:00:00.0Z ${text}`).join("\r\n"), "scan.1");
  expect(spent(line(1), line(2), `> run ${line(0)}`, END)).toMatchObject({ dollars: 2, inFlight: 0 });
  expect([spent(line(1)), spent(END), spent(line(1), line(2).replace("2", "***"), END)]).toEqual(
    Array(3).fill(undefined),
  );
});
