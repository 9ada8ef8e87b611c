import * as feature from "../../examples/feature/scenario.js";
import { openItems } from "../../src/pipeline/answers.ts";
import { applyCommand } from "../../src/pipeline/commands/index.ts";
import { settle } from "../../src/pipeline/decide/decide.ts";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { liveUnits } from "../../src/pipeline/state.ts";
import { composeFlow } from "../../src/settings/compose.ts";
import { parseSettings } from "../../src/settings/parse.ts";

export const AT = "2027-01-01T00:00:00.000Z";
export const PLAN = {
  ...feature.plan,
  requirements: feature.scan.requirements,
  changedExpectations: [],
  harnessChanges: [],
  newDependencies: [],
  goalChecks: [],
  retiredCriteria: [],
};
export const BASELINE = { runner: "node:test", setup: null, test: "npm test", passed: 2, failing: [] };
export const OUTPUTS = {
  sync: { kind: "sync", base: "base", rebased: false, theirs: [], resolved: [] },
  scan: { kind: "scan", ...feature.scan, baseline: BASELINE, precedents: [] },
  plan: { kind: "plan", plan: PLAN },
  review: { kind: "review", findings: [], dropped: 0, withdrawn: [] },
  architecture: { kind: "architecture", architecture: { responses: [feature.signOff], contracts: [], decisions: [] } },
};
export const CLAIM = { type: "step.claimed", nonce: "n", job: { id: "1" }, reserved: 1, sandboxed: true };
export const flowFor = (name, options, settings = null) =>
  composeFlow({ name, options, settings: parseSettings(settings) });
export const START = {
  type: "run.started",
  run: "1-1",
  flow: "feature",
  definition: flowFor("feature"),
  request: { ...feature.issue, notes: [], issue: { number: 1, author: "outsider" } },
  by: "maintainer",
  base: { branch: "main", sha: "base" },
  waitsForApproval: true,
  publisher: "action",
  versions: { action: "0", settings: "0" },
  cap: { dollars: 10, minutes: 300 },
  batchSize: 1,
  slice: 3,
};

export function passing(attempt, output, head) {
  const outcome = { kind: "verdict", verdict: { passed: true, subject: "s", summary: "fine" } };
  return { type: "step.finished", attempt, outcome, output, head, cost: { dollars: 0.1, minutes: 1 } };
}

export const done = ({ id }) => ({ item: id, outcome: "done", reply: "Done." });

/** A run that is driven through the pure core alone. */
export class History {
  constructor({ outputs = {}, opening = [], ...start } = {}) {
    this.now = AT;
    this.outputs = { ...OUTPUTS, ...outputs };
    this.entries = [{ ...START, definition: flowFor(start.flow ?? "feature"), ...start, at: AT, writer: "1" }];
    this.state = fold(this.entries);
    this.add(...opening);
  }

  add(...events) {
    const { state, entries } = settle(this.state, events, { at: this.now, writer: "1" });
    this.state = state;
    this.entries.push(...entries);
    return this;
  }

  get due() {
    return liveUnits(this.state)[0];
  }

  finish(outcome, dollars = 0.1) {
    const attempt = this.due.live.id;
    return this.add({ ...CLAIM, attempt }, { type: "step.finished", attempt, outcome, cost: { dollars, minutes: 1 } });
  }

  reject(signal, tasks) {
    return this.finish({
      kind: "verdict",
      verdict: { passed: false, subject: "s", summary: "no", signal, reasons: [`because ${signal}`], tasks },
    });
  }

  /** Passes steps until `stop` is due or none is, and returns their keys. */
  passUntil(stop) {
    const passed = [];
    while (this.due && this.due.key !== stop) {
      const { key, step, live } = this.due;
      passed.push(key);
      const commits = step === "develop" || step === "revise";
      this.add(
        { ...CLAIM, attempt: live.id },
        {
          ...passing(
            live.id,
            this.outputs[step.replace(/^final-|-again$/, "")],
            commits ? `head-${this.entries.length}` : undefined,
          ),
          ...(step === "revise" && { heard: { answers: openItems(this.state).map(done) } }),
        },
      );
    }
    return passed;
  }

  /** Returns the refusal, if there is one. */
  say(command, at = this.now, context = {}) {
    const response = applyCommand(this.state, { id: `${this.entries.length}`, by: "maintainer", at, command }, context);
    if (response.events) this.add(...response.events);
    return response.refusal;
  }
}
