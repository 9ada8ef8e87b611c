import { assertBaseKept } from "../../blackboard/base.ts";
import { owesRed } from "../../domain/outputs/plan.ts";
import { countLines, locationsIn } from "../../expert/judging/citations.ts";
import { generatedFiles, latest, planOf } from "../../expert/lookups.ts";
import { confirming, type Says, type Step, type StepContext } from "../../expert/step.ts";
import { passedIds, runChecks, testbedFor } from "../../expert/testbed.ts";
import { writtenBefore } from "../../pipeline/commands/definition.ts";
import { buildsUnasked, gathersFeedback, grantsOf } from "../../pipeline/commands/index.ts";
import { accepted, acceptedEvidence } from "../../pipeline/state.ts";
import { readTestChange } from "../../proof/change.ts";
import { prove } from "../../proof/prove.ts";
import { coverageSections } from "../../report/sections/coverage.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { verdictPage } from "../shared/pages.ts";
import { coverage, type Observations } from "./coverage.ts";
import { judgeFinish } from "./judge.ts";

export const finish: Step = {
  async run(context) {
    const { repository, state } = context;
    const plan = planOf(state);
    await confirmCommands(context);
    await assertBaseKept(context.remote, state);
    const { testbed, base } = await testbedFor(context);
    const kind = plan.tasks.some(owesRed) ? "change" : "refactor";
    const { proof, green } = await prove(testbed, repository, {
      base,
      head: state.head,
      kind,
      scope: "all",
      knownFailing: state.scan?.baseline.failing,
      generated: generatedFiles(state),
      limits: context.settings.proof,
      earlier: accepted(state, "work").flatMap(({ proof }) => proof.findings),
    });

    const evidence = acceptedEvidence(state);
    const rows = coverage(plan, evidence, {
      passed: passedIds(green),
      failToPass: new Set(proof.failToPass),
      commands: await runCriteria(context, testbed, base),
      lines: await countLines(repository, state.head, locationsIn(evidence)),
    });
    const output = { kind: "coverage" as const, head: state.head, rows, proof };
    const goal = await runChecks(
      testbed,
      state.head,
      plan.goalChecks.map(({ text, command }) => ({ name: text, command })),
    );
    const unmet = goal
      .filter(({ passed }) => !passed)
      .map(({ name, command, output: printed }) => `Not met: ${name}\n$ ${command}\n${printed}`);
    return { output, ending: judgeFinish(state, output, unmet) };
  },

  render(state, unit) {
    const output = latest(unit, "coverage");
    const { attention = [], proven = [], evidence = [] } = output ? coverageSections(state, output) : {};
    return verdictPage("Coverage", unit, ...attention, ...proven, ...evidence);
  },
};

/** Red is the base's source under the head's tests: a command that fails only because its test file is new shows nothing. */
async function runCriteria(
  { repository, state }: StepContext,
  testbed: Testbed,
  base: string,
): Promise<Observations["commands"]> {
  const results: Observations["commands"] = new Map();
  const criteria = planOf(state)
    .tasks.flatMap((task) => task.criteria)
    .filter(({ check }) => check === "command");
  if (criteria.length === 0) return results;
  const { forward } = await readTestChange(testbed, repository, { base, head: state.head });
  const red = await repository.edit(base, forward);
  for (const { id, command = "" } of criteria) {
    const passed = (await testbed.runCommand(state.head, command)).exitCode === 0;
    const { exitCode } = await testbed.runCommand(red, command);
    results.set(id, { passed, failedOnBase: exitCode !== null && exitCode !== 0 });
  }
  return results;
}

/** The approval in force, every waiver and every request that allowed something, against where they were given. A run that waits for nobody rests on its first command. */
async function confirmCommands(context: StepContext): Promise<void> {
  const { consent, commands, by, confirmations, deferrals, waivers, feedback, grants } = context.state;
  const [first = ""] = commands.keys();
  const approves =
    (shown: { number: number; shownAt: string }): Says =>
    (command, at) =>
      grantsOf(command).approval === shown.number && !writtenBefore(at, shown.shownAt);
  const plan = confirming(context, "approval", "The plan's approval", "Approve the plan again.");
  await (consent ? plan(consent.order, approves(consent)) : plan({ id: first, by }, buildsUnasked));
  // A person's approval of the plan covers the documents that it was made from, and none that came later.
  const last = [...confirmations.values()].findLast(({ shownAt }) => !consent || shownAt > consent.shownAt);
  const documents = confirming(context, "approval", "The documents' approval", "Approve the plan.");
  if (last?.order) await documents(last.order, approves(last));
  // The report has shown what a request allowed, so a later approval stands in for it.
  const given = [...commands.keys()];
  const request = confirming(context, "approval", "The request that allows a changed expectation", "Approve the plan.");
  for (const { by: writer, arrival } of feedback.filter(({ id }) => grants.some(({ item }) => item === id))) {
    const id = `${arrival.command}`;
    if (consent && given.indexOf(consent.order.id) > given.indexOf(id)) continue;
    await request({ id, by: writer }, gathersFeedback);
  }
  const deferral = confirming(context, "deferral", "A decision to defer", "Give it again.");
  for (const { order, decision } of new Set(deferrals.values()))
    await deferral(order, (command) => grantsOf(command).deferral === decision);
  for (const { id, order } of waivers.values()) {
    const waiver = confirming(context, "waiver", `The waiver of ${id}`, "Waive it again.");
    await waiver(order, (command) => grantsOf(command).waiver === id);
  }
}
