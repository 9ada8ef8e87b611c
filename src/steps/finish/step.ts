import { page } from "../../blackboard/pages.ts";
import { owesRed, type Plan } from "../../domain/plan.ts";
import { Problem } from "../../domain/problem.ts";
import { accepted } from "../../pipeline/state.ts";
import type { Lab } from "../../proof/lab.ts";
import { prove } from "../../proof/prove.ts";
import { coverageSections } from "../../report/coverage.ts";
import { planOf } from "../shared/brief.ts";
import { countLines } from "../shared/citations.ts";
import { labFor, passedIds } from "../shared/lab.ts";
import { latest, verdictLine } from "../shared/pages.ts";
import type { Step } from "../step.ts";
import { coverage, type Observations } from "./coverage.ts";
import { judgeFinish } from "./judge.ts";

export const finish: Step = {
  async run(context) {
    const { repository, state } = context;
    const plan = planOf(state);
    const doubt = state.approval && (await context.confirmApproval(state, state.approval));
    if (doubt)
      throw new Problem("approval", `The plan's approval cannot be confirmed: ${doubt}.`, "Approve the plan again.");
    const { lab } = await labFor(context);
    const base = state.base.sha;
    const kind = plan.tasks.some(owesRed) ? "change" : "refactor";
    const { proof, green } = await prove(lab, repository, {
      base,
      head: state.head,
      kind,
      scope: "all",
      limits: context.settings.proof,
    });

    const evidence = [...accepted(state, "work"), ...accepted(state, "verification")].flatMap(
      (output) => output.evidence,
    );
    const rows = coverage(plan, evidence, {
      passed: passedIds(green),
      failToPass: new Set(proof.failToPass),
      commands: await runCriteria(lab, plan, base, state.head),
      lines: await countLines(
        repository,
        state.head,
        evidence.flatMap(({ location }) => location ?? []),
      ),
    });
    const output = { kind: "coverage" as const, rows, proof };
    return { output, ending: judgeFinish(state, output) };
  },

  render(state, unit) {
    const output = latest(unit, "coverage");
    const report = output && coverageSections(state, output);
    return {
      index: page(
        "Coverage",
        verdictLine(unit),
        ...(report ? [...report.attention, ...report.table, ...report.evidence] : []),
      ),
    };
  },
};

async function runCriteria(lab: Lab, plan: Plan, base: string, head: string): Promise<Observations["commands"]> {
  const results: Observations["commands"] = new Map();
  for (const { id, check, command } of plan.tasks.flatMap((task) => task.criteria)) {
    if (check !== "command" || !command) continue;
    const passed = (await lab.runCommand(head, command)).exitCode === 0;
    const before = await lab.runCommand(base, command);
    results.set(id, { passed, failedOnBase: !before.timedOut && before.exitCode !== 0 });
  }
  return results;
}
