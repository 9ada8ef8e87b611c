import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { issue, replies } from "../../examples/feature/scenario.js";
import { loadLedger } from "../../src/blackboard/ledger.ts";
import { claim } from "../../src/coordinator/run/claim.ts";
import { Run } from "../../src/coordinator/run/run.ts";
import { Remote } from "../../src/workspace/git/remote.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { Secrets } from "../../src/workspace/secrets.ts";
import { bridgeGit } from "../support/git-bridge.js";
import { CLAIM, History } from "../support/histories.js";
import { cleanEnv, git, makeRepo, tempDir } from "../support/repos.js";
import { featureStage } from "../support/stage.js";
import { replaySteps } from "./replay.js";

bridgeGit();

const capped = (dollars) => ({ ".github/dev-genius.yml": `budget:\n  dailyDollars: ${dollars}\n` });
const ledgerOf = ({ github }) => Object.values(JSON.parse(github.git("show", "refs/dg/spend:.dev-genius/spend.json")));

test("of two runs that claim at once, one gets the day's last dollars; the other goes on the next day", async () => {
  vi.useFakeTimers({ toFake: ["Date"], shouldAdvanceTime: true });
  onTestFinished(() => vi.useRealTimers());
  vi.setSystemTime(Date.parse(new Date().toISOString().slice(0, 10)) + 25 * 3_600_000);
  const performed = replaySteps();
  let firstEnded;
  const scan = [() => firstEnded.then(() => replies.scan[0]), ...replies.scan.slice(1)];
  const killed = () => {
    stage.executor.kill();
    return { text: "too late" };
  };
  const script = [
    ["scan", scan],
    ["plan", [killed]],
  ];
  const stage = await featureStage({ files: capped(3.2), script });
  const { github } = stage;
  const next = () => github.runNext(stage.executor);
  const say = (number, command) => github.comment(number, "maintainer", command) && next();
  github.openIssue(issue);
  for (const number of [1, 2]) github.comment(number, "maintainer", "/dg plan");
  await next();
  await next();
  const both = [next(), next()];
  firstEnded = Promise.race(both);
  await Promise.all(both);

  expect(performed).toHaveLength(1);
  const [winner, loser] = performed[0] === "1-1 scan" ? [1, 2] : [2, 1];
  const lastOn = (number) => github.comments(number).at(-1).body;
  expect(lastOn(loser)).toMatch(/3\.20 for one day.*reserved \$3\.00.*budget\.dailyDollars.*comment `\/dg retry`/s);
  const { dollars } = stage.events(`${winner}-1`).find(({ type }) => type === "step.finished").cost;
  expect(ledgerOf(stage)).toMatchObject([{ spent: dollars, reserved: 0 }]);

  expect((await next()).conclusion).toBe("cancelled");
  expect(ledgerOf(stage)).toMatchObject([{ spent: dollars, reserved: 3 }]);
  await say(winner, "/dg cancel");
  expect(ledgerOf(stage)).toMatchObject([{ spent: dollars + 3, reserved: 0 }]);

  vi.setSystemTime(Date.now() + 24 * 3_600_000);
  await say(loser, "/dg retry");
  await next();
  expect(performed.at(-1)).toBe(`${loser}-1 scan`);
  expect(ledgerOf(stage)).toMatchObject([{ spent: dollars, reserved: 0 }]);
});

test("a lost race for the ledger rereads no board and holds up no result, and a claim waits out a crowd", async () => {
  const dir = makeRepo({ "a.js": "" });
  const sha = git(dir, "rev-parse", "HEAD");
  const [{ at, writer, ...start }] = new History().entries;
  const open = async (id) => {
    const remote = Remote.onDisk(await Repository.create(tempDir(), cleanEnv), dir);
    await loadLedger(remote);
    const idle = async () => undefined;
    const host = { remote, job: { id }, secrets: new Secrets([]), settings: idle, publish: idle, dispatch: idle };
    const run = await Run.create(host, { ...start, run: id, base: { ...start.base, sha } }, []);
    const attempt = [...run.state.units.values()].find(({ live }) => live).live.id;
    return { host, run, attempt, refresh: vi.spyOn(run, "refresh") };
  };
  const [first, second] = [await open("1-1"), await open("2-1")];
  const lines = () => Object.values(JSON.parse(git(dir, "show", "refs/dg/spend:.dev-genius/spend.json")));
  for (const { run, attempt } of [first, second]) await run.record(() => [{ ...CLAIM, attempt, reserved: 3 }]);
  const { run, attempt } = first;
  await run.record(() => [{ type: "step.died", attempt, cost: { dollars: 1, minutes: 1 } }]);
  expect([run.state.spent.dollars, lines().map(({ reserved }) => reserved)]).toEqual([1, [3, 3]]);
  expect(Object.values(await run.dailySpend())).toMatchObject([{ spent: 1, reserved: 0 }]);

  await run.flush();
  expect(lines()).toMatchObject([
    { spent: 1, reserved: 0 },
    { spent: 0, reserved: 3 },
  ]);
  expect([...first.refresh.mock.calls, ...second.refresh.mock.calls]).toEqual([]);

  const third = await open("3-1");
  const host = { ...third.host, settings: async () => ({ budget: { stepDollars: 2.5, dailyDollars: 6 } }) };
  const ended = { type: "step.died", attempt: second.attempt, cost: { dollars: 1, minutes: 1 } };
  const sleep = vi.spyOn(timers, "setTimeout");
  sleep.mockImplementationOnce(() => second.run.record(() => [ended]).then(() => second.run.flush()));
  syncBuiltinESMExports();
  const claimed = await claim(host, { report() {}, sandboxed: true }, third.run, third.attempt);
  expect([claimed.reserved, claimed.shortage]).toEqual([2.5, undefined]);
});
