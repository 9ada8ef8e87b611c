import { expect, test } from "vitest";
import { replies } from "../../examples/feature/scenario.js";
import { featureStage } from "../support/stage.js";

test("of two jobs for one step only one pays; a killed job is charged its slice, and a lost dispatch is made again", async () => {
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
