import { settleInPlace } from "../../src/pipeline/decide/decide.ts";
import { liveUnits } from "../../src/pipeline/state.ts";
import { CLAIM, History, OUTPUTS, PLAN, passing } from "../support/histories.js";

/** A history with a clock, fast enough for hundreds of tasks. */
export class TimedRun extends History {
  add(...events) {
    this.entries.push(...settleInPlace(this.state, events, { at: this.now, writer: "1" }));
    return this;
  }

  after(seconds) {
    this.now = new Date(Date.parse(this.now) + seconds * 1000).toISOString();
    return this;
  }

  /** Passes the due steps, side by side, each after 10 seconds in the queue and 60 at work. */
  work(until) {
    while (this.due && this.due.key !== until) {
      const due = liveUnits(this.state).map(({ step, live }) => [step, live.id]);
      this.after(10).add(...due.map(([, attempt]) => ({ ...CLAIM, attempt })));
      this.after(60);
      for (const [step, attempt] of due) {
        const output = step === "finish" ? coverageOf(this.state) : this.outputs[step];
        this.add(passing(attempt, output, step === "develop" ? `head-${attempt}` : undefined));
      }
    }
    return this;
  }
}

function coverageOf({ head, plan }) {
  const rows = plan.requirements.map(({ id }) => ({
    requirement: id,
    status: "proven",
    criteria: [{ id: "AC-1", met: true, tests: [{ id: `test for ${id}`, red: true }] }],
  }));
  const proof = { verdict: "proven", failToPass: [], alreadyFailing: [], passed: rows.length, findings: [] };
  return { kind: "coverage", head, rows, proof };
}

/** A run whose plan has that many tasks and requirements, approved after a night. */
export function runOf(size, start = {}) {
  const numbers = Array.from({ length: size }, (_, index) => `${index + 1}`.padStart(3, "0"));
  const tasks = numbers.map((number) => ({
    ...PLAN.tasks[0],
    id: `T-${number}`,
    files: { create: [], modify: [`${number}.js`], test: [] },
  }));
  const requirements = numbers.map((number) => ({ ...PLAN.requirements[0], id: `R-${number}` }));
  const run = new TimedRun({
    outputs: { plan: { ...OUTPUTS.plan, plan: { ...PLAN, tasks, requirements } } },
    batchSize: 3,
    cap: { dollars: 100, minutes: 3000 },
    ...start,
  });
  run.work().after(8 * 3600);
  run.say({ name: "approve" });
  return run;
}

export function stoppedRun() {
  const run = runOf(1).work("qa.B1");
  while (!run.state.wait) run.after(45).reject("RETRY");
  return run;
}
