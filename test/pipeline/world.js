import { isDeepStrictEqual } from "node:util";
import { startsAnew } from "../../src/coordinator/commands.ts";
import { gateNumber } from "../../src/domain/gate.ts";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { answersOf, openItems, untriedSuggestions } from "../../src/pipeline/answers.ts";
import { applyCommand } from "../../src/pipeline/commands/index.ts";
import { settle, settleInPlace } from "../../src/pipeline/decide/decide.ts";
import { Graph } from "../../src/pipeline/flows/graph.ts";
import { fold } from "../../src/pipeline/fold/fold.ts";
import { gateRows } from "../../src/pipeline/gates.ts";
import { dollarsLeft, isIdle, liveUnits, pullRequestOf, taskWorks, unitOfAttempt } from "../../src/pipeline/state.ts";
import { followStanding } from "../../src/pipeline/surroundings.ts";
import { headline, nextCommands } from "../../src/report/sections/summary.ts";
import { AT, CLAIM, done, flowFor, OUTPUTS, START } from "../support/histories.js";
import { must, Oracle } from "./oracle.js";
import { firstPlan, nextPlan, REQUIREMENTS } from "./plans.js";

/** What each step can say besides RETRY and BLOCKER, which any expert can. */
const SIGNALS = {
  docs: ["PLAN_CONFLICT", "ARCH_CONFLICT"],
  develop: ["SCOPE_EXPANSION", "ARCH_CONFLICT"],
  qa: ["BUG", "BUG"],
  review: ["FINDING", "FINDING", "TEST_FINDING", "DISPUTED"],
  "final-review": ["FINDING", "FINDING", "TEST_FINDING", "TEST_FINDING", "DISPUTED"],
  revise: ["SCOPE_EXPANSION"],
  "qa-again": ["BUG"],
  "review-again": ["FINDING", "TEST_FINDING", "DISPUTED"],
  "pull-review": ["FINDING"],
  rescan: ["GAP"],
  finish: ["GAP", "GOAL_UNMET"],
};
const FINDINGS = ["F-1", "F-2"];
const STEERING = [
  "approve",
  "revise",
  "answer",
  "goal",
  "waive",
  "loop",
  "retry",
  "retry",
  "budget",
  "pause",
  "resume",
  "sync",
  "fix",
];
const OTHERS = ["plan", "run", "review", "status", "help", "merge", "merge", "discard", "takeover", "cancel"];
const REVISED = { kind: "work", task: "revise", files: [], dependencies: [], lines: 1, doubts: [] };
const PASSED = { kind: "verdict", verdict: { passed: true, subject: "s", summary: "fine" } };

function describeEntry({ type, attempt, unit, outcome, tasks, targets, stale }) {
  const result = outcome && (outcome.verdict?.signal ?? (outcome.verdict ? "pass" : outcome.kind));
  return [type, attempt ?? unit, result, tasks, targets, stale].filter(Boolean).join(" ");
}

/** What a person sees. A wait that has only begun again is the same wait. */
function standingOf(state) {
  const { id, ...wait } = state.wait ?? {};
  const units = [...state.units.values()].map(({ status }) => status);
  return JSON.stringify([headline(state), wait, units, state.replan]);
}

/** Draws all of a move's choices from one number, so that a failing history shrinks by whole moves. */
class Dice {
  names = 0;
  seed = 0;

  below(bound) {
    this.seed = (Math.imul(this.seed, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.seed / 2 ** 32) * bound);
  }

  oneIn(times) {
    return this.below(times) === 0;
  }

  pick(items) {
    return items[this.below(items.length)];
  }

  fresh() {
    return `${++this.names}`;
  }
}

/** Jobs, people, faults and a clock around the core. It records events as the coordinator does. */
export class World {
  dice = new Dice();
  now = AT;
  given = [];

  /** `trouble` is the percentage of results that are not a pass, and `meddling` of moves that are commands or faults. */
  constructor({ tasks, trouble, meddling, Rules = Oracle, opening = [], ...settings }, note) {
    Object.assign(this, { tasks, trouble, meddling, note });
    const start = { ...START, definition: flowFor(settings.flow ?? "feature"), ...settings, at: AT, writer: "1" };
    if (start.flow === "revision") {
      Object.assign(start, { head: "theirs", adopted: { pull: { id: 1, url: "u" }, head: "theirs", branch: "topic" } });
      opening = [
        { type: "feedback.received", by: "maintainer", items: [{ id: "FB-1", kind: "thread", suggestion: {} }] },
      ];
    }
    this.entries = [start];
    this.state = fold(this.entries);
    this.oracle = new Rules(start, note);
    this.record(...opening);
  }

  record(...events) {
    for (const entry of settleInPlace(this.state, events, { at: this.now, writer: "1" })) {
      this.entries.push(entry);
      this.note(entry.type === "run.stopped" ? `stopped: ${entry.cause}` : entry.type);
      this.oracle.read(entry);
    }
    this.oracle.mustBeWithinBudget();
  }

  /** The last events, for a failure's message. */
  get story() {
    return this.entries.slice(-40).map(describeEntry).join("\n");
  }

  move(seed) {
    const { dice, state } = this;
    dice.seed = seed;
    const isDone = state.ready && !state.wait;
    if (isDone && dice.oneIn(2)) this.say({ name: dice.pick(["fix", "fix", "sync"]), text: dice.pick(["", "text"]) });
    else if (dice.below(100) >= this.meddling && !isDone) this.carryOn(this.trouble);
    else {
      if (dice.oneIn(3)) this.fault();
      else this.command();
      this.checkRows();
    }
    this.checkWayOn();
  }

  /** What the status tells people to type, with its blanks filled in. */
  suggested() {
    const { state } = this;
    const findings = state.units.get(state.wait?.unit)?.outcome?.verdict?.findings;
    const id = findings?.[0].id ?? [...state.waivable.keys()][0];
    const fill = (typed) => typed.replace("<ids>", "all").replace("<id>", "F-3a9c").replace(/<.*>/, "text");
    return nextCommands(state).map((typed) => ({ ...parseCommand(`/dg ${fill(typed)}`).command, id }));
  }

  /** Unless a job will move the run, the status names commands, and each is accepted and leaves the run somewhere else. */
  checkWayOn() {
    const { state } = this;
    if (state.end || this.checkedAt === state.events) return;
    this.checkedAt = state.events;
    const jobMoves = liveUnits(state).length > 0 || state.claims.size > 0 || (state.ready && state.flow === "review");
    const commands = this.suggested();
    must(jobMoves || commands.length > 0, "a run that no job will move names a command");
    for (const command of commands) {
      // The world stops for a waiver more often than it has a finding.
      if (command.name === "waive" && !command.id) continue;
      const given = { id: "0", by: "maintainer", at: this.now, command };
      if (startsAnew(state, given)) continue;
      const { refusal, events } = applyCommand(state, given, { minuteCap: state.spent.minutes + 30 });
      must(!refusal, `the suggested ${command.name} is accepted, and not ${refusal}`);
      const after = settle(state, events, { at: this.now, writer: "1" }).state;
      must(standingOf(after) !== standingOf(state), `the suggested ${command.name} leads on`);
    }
  }

  /** Every job succeeds until the run is ready, over or waits for a person, who then gives what it needs if `attended`. */
  finish(attended) {
    const { state } = this;
    for (let moves = 0; !state.end && !(state.ready && !state.wait); moves++) {
      if (!attended && isIdle(state)) break;
      must(moves < 200, "a run whose jobs succeed comes to an end");
      this.carryOn(0);
      this.checkWayOn();
    }
    this.checkRows();
    if (state.ready) must(answersOf(state).length === state.feedback.length, "each item of feedback has its answer");
    must(isDeepStrictEqual(fold(this.entries), state), "the log folds to the state");
  }

  checkRows() {
    for (const { gate, state } of gateRows(this.state)) {
      if (state === "passed") must(this.oracle.holds(gateNumber(gate)), `${gate} shows as passed only while it holds`);
      else if (state === "skipped") must(this.state.adopted, `${gate} is skipped only on a person's pull request`);
      else must(!this.state.ready || this.state.flow === "review", `${gate} shows as passed when the run is ready`);
    }
  }

  carryOn(trouble) {
    const { dice, state } = this;
    const attempts = [...state.claims.keys()];
    for (const { status, live } of liveUnits(state)) if (status === "assigned") attempts.push(live.id);
    if (attempts.length > 0) return this.work(dice.pick(attempts), trouble);
    if (state.end) return;
    if (state.wait) return this.attend(state.wait);
    if (state.paused) return this.say({ name: "resume" });
    const { events } = state;
    this.wait(state.loopMinutes ?? 0);
    must(state.events > events, "a run with nothing live is ready, over, or waits for a person or its loop");
    this.note("loop rested");
  }

  attend({ kind, cause, unit }) {
    const { state } = this;
    if (kind === "approval" || cause === "approval") return this.say({ name: "approve", plan: state.proposal.number });
    if (kind === "gaps") return this.say({ name: "defer", ids: "all", decision: this.dice.pick(["debt", "ignore"]) });
    if (kind === "question") return this.say({ name: "answer", text: "1" });
    if (cause === "budget" && state.spent.minutes < state.cap.minutes)
      return this.say({ name: "budget", dollars: state.cap.dollars + 8 });
    const [id] = state.units.get(unit)?.outcome?.verdict?.waivable ?? [];
    this.say(id && this.dice.oneIn(2) ? { name: "waive", id, reason: "r" } : { name: "retry" });
  }

  isFree(step) {
    return this.oracle.isFree(step);
  }

  work(attempt, trouble) {
    const { dice, state } = this;
    const unit = unitOfAttempt(state, attempt);
    if (unit?.status === "assigned") {
      const reserved = this.isFree(unit.step) ? 0 : Math.min(state.slice, dollarsLeft(state));
      this.record({ ...CLAIM, attempt, reserved });
      // A job knows only the feedback that had come when it began.
      this.seen = unit.step === "suggestions" ? untriedSuggestions(state) : openItems(state);
      if (dice.oneIn(4)) return;
    }
    const cost = { dollars: Math.min(state.claims.get(attempt).reserved, dice.below(3) / 4), minutes: 1 };
    if (!unit) return this.record({ type: "step.discarded", attempt, cost });
    // A step that has failed tends to fail in the same way again, which is how limits are reached.
    const again = trouble > 0 && this.failure?.step === unit.step && !dice.oneIn(3);
    if (!again && dice.below(100) >= trouble)
      return this.record({ type: "step.finished", attempt, outcome: PASSED, ...this.success(unit), cost });
    if (!again) this.failure = { step: unit.step, how: this.wayToFail(unit) };
    if (this.failure.how === "die") return this.kill(attempt);
    this.record({ type: "step.finished", attempt, outcome: this.setback(unit, this.failure.how), cost });
  }

  wayToFail({ step }) {
    const { dice } = this;
    if (SIGNALS[step] && !dice.oneIn(3)) return dice.pick(SIGNALS[step]);
    return dice.pick(
      this.isFree(step) ? ["stop", "die"] : ["RETRY", "BLOCKER", "BLOCKER", "question", "stop", "continue", "die"],
    );
  }

  setback({ step, tasks: own }, how) {
    const { dice, state } = this;
    if (how === "question") return { kind: how, question: "?", options: ["yes"] };
    if (how === "continue") return { kind: how };
    if (how === "stop") {
      const unconfirmed = ["approval", "waiver", ...(state.deferrals.size > 0 ? ["deferral"] : [])];
      const cause = dice.pick(step === "finish" ? unconfirmed : ["error", "budget"]);
      return { kind: how, cause, message: "m", fix: "f" };
    }
    if (how === "GAP" && step === "finish" && !state.deferrals.has("R-1") && dice.oneIn(2)) {
      const verdict = { passed: false, subject: "s", summary: "no", signal: how, reasons: ["why"], gaps: ["R-1"] };
      return { kind: "verdict", verdict };
    }
    const finding = how.endsWith("FINDING");
    const id = (finding || (how === "GAP" && step === "finish")) && dice.oneIn(2) ? dice.pick(FINDINGS) : undefined;
    const built = taskWorks(state).map(({ task }) => task);
    // A finding falls on every task that changed its file, in this batch or another.
    const tasks =
      finding && built.length > 0 ? [...new Set([dice.pick(own) ?? dice.pick(built), dice.pick(built)])] : undefined;
    const reasons = [id ? `[${id}] why` : "why"];
    const verdict = { passed: false, subject: "s", summary: "no", signal: how, reasons, tasks };
    const waivable = id && { findings: [{ id, title: "why" }], waivable: [id] };
    return { kind: "verdict", verdict: { ...verdict, ...waivable } };
  }

  success({ step, tasks }) {
    const { dice, state } = this;
    const baseline = () => ({ failing: dice.oneIn(5) ? [dice.fresh()] : [] });
    switch (step) {
      case "scan":
        return { output: { kind: "scan", requirements: REQUIREMENTS, baseline: baseline() } };
      case "plan": {
        const begun = new Set(taskWorks(state).map(({ task }) => task));
        const plan = state.plan
          ? nextPlan(dice, state.plan, new Graph(state).doneTasks(), begun)
          : firstPlan(dice, state.flow === "bug" ? 1 : this.tasks);
        return { output: { kind: "plan", plan } };
      }
      case "architecture": {
        const changed = { responses: [{ task: dice.pick(state.plan.tasks).id, note: dice.fresh() }], contracts: [] };
        return { output: { kind: step, architecture: (dice.oneIn(2) && state.architecture) || changed } };
      }
      case "develop": {
        const { id, files } = state.plan.tasks.find((task) => task.id === tasks[0]);
        const dependencies = state.plan.newDependencies.map(({ name, version }) => `${name}@${version}`);
        const changed = [...files.modify, ...(dice.oneIn(2) ? files.create : [])];
        return {
          head: dice.fresh(),
          output: { kind: "work", task: id, files: changed, dependencies, lines: 1, doubts: [] },
        };
      }
      case "suggestions": {
        const applied = this.seen.filter(() => dice.oneIn(2));
        const passedOn = this.seen.filter((item) => !applied.includes(item)).map(({ id }) => ({ item: id, why: "w" }));
        return {
          head: applied.length > 0 ? dice.fresh() : undefined,
          heard: { answers: applied.map(done), passedOn },
          output: applied.length > 0 ? REVISED : state.units.get(step).accepted,
        };
      }
      case "revise": {
        const head = dice.oneIn(3) ? undefined : dice.fresh();
        const answers = this.seen.map((item) => ({ ...done(item), ...(!head && { outcome: "not-done" }) }));
        return { head, heard: { answers }, output: head ? REVISED : state.units.get(step).accepted };
      }
      case "review":
      case "final-review":
      case "review-again":
        return { output: OUTPUTS.review };
      case "qa":
      case "qa-again":
        return dice.oneIn(2) ? { head: dice.fresh() } : {};
      case "sync": {
        const output = { kind: step, base: state.base.sha, rebased: false, theirs: [], resolved: [] };
        if (!state.sync.merge || dice.oneIn(3)) return { output };
        return { head: dice.fresh(), output: { ...output, base: dice.fresh(), baseline: baseline(), rebased: true } };
      }
      default:
        return {};
    }
  }

  kill(attempt) {
    this.record({
      type: "step.died",
      attempt,
      cost: { dollars: this.state.claims.get(attempt)?.reserved ?? 0, minutes: 1 },
    });
  }

  wait(minutes) {
    this.now = new Date(Date.parse(this.now) + minutes * 60_000).toISOString();
    this.record();
  }

  fault() {
    const { dice, state } = this;
    const fault = dice.pick(["dead", "lost", "undispatched", "push", "push", "push", "held", "clock", "pull"]);
    if (fault === "clock") return this.wait(dice.below(15));
    if (fault === "dead" && state.claims.size > 0) return this.kill(dice.pick([...state.claims.keys()]));
    if (state.end) return;
    const stop = { type: "run.stopped", cause: "error", message: "m", fix: "f" };
    const queued = liveUnits(state).find(({ status }) => status === "assigned");
    if (fault === "lost" && queued) return this.kill(queued.live.id);
    if (fault === "undispatched" && queued && !state.wait) return this.record({ ...stop, unit: queued.key });
    if (state.flow === "review") {
      if (state.ready) this.record({ type: "post.made", key: "review", id: 1, url: "u" });
      return;
    }
    if (state.head === state.base.sha) return;
    if (state.held && !state.wait) return this.record({ type: "work.pushed" });
    if (fault === "push" && !state.held) return this.record({ type: "head.moved", head: dice.fresh() });
    if (fault === "held") this.record({ type: "work.held" }, stop);
    if (fault === "pull" && !state.adopted) this.changePull();
  }

  /** Somebody retargets the pull request, or closes it and reopens it. */
  changePull() {
    const { dice, state } = this;
    if (!pullRequestOf(state)) this.record({ type: "post.made", key: "pull-request", id: 2, url: "u" });
    if (dice.oneIn(2))
      return this.record({ type: "pull.retargeted", to: state.otherBase ? undefined : { pull: 2, branch: "other" } });
    for (const standing of ["closed", "open"])
      this.record(
        ...followStanding(state, { issue: "open", pull: { state: standing, base: state.base.branch } }, true),
      );
    must(!state.end, "a run goes on when its pull request is reopened");
  }

  command() {
    const { dice, state } = this;
    // People repeat themselves, and a comment may be read long after it was written.
    if (this.given.length > 0 && dice.oneIn(8)) {
      const { command, at } = dice.pick(this.given);
      return this.say(command, at);
    }
    this.say({
      name: dice.pick(dice.oneIn(10) ? OTHERS : STEERING),
      text: "text",
      plan: dice.pick([undefined, 1, state.proposal?.number]),
      id: dice.pick(FINDINGS),
      minutes: dice.pick([10, 10, null]),
      gate: dice.oneIn(4) ? undefined : dice.below(9),
      dollars: state.spent.dollars + dice.below(12) - 1,
      confirmed: dice.oneIn(2),
    });
  }

  say(command, at = this.now) {
    const { oracle, state } = this;
    const given = { id: this.dice.fresh(), by: "maintainer", at, command };
    this.given.push(given);
    const feedback = command.name === "fix" && this.dice.oneIn(2) ? [{ kind: "thread", suggestion: {} }] : [];
    const { events = [] } = applyCommand(state, given, { minuteCap: state.spent.minutes + 30, feedback });
    if (events.length > 0) {
      this.note(`/dg ${command.name}`);
      if (["pause", "resume", "retry"].includes(command.name)) oracle.paused = command.name === "pause";
      if (command.name === "merge") must(!state.otherBase, "nothing is merged into a base that was not judged");
      if (command.name === "approve") must(at >= (state.wait.at ?? state.proposal.at), "nothing is approved unseen");
    }
    this.record(...events);
  }
}
