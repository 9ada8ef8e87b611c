// The rules of a run, checked against its log. It shares no code with the core, and trusts none of its bookkeeping.

const GATE_OF = {
  scan: 0,
  plan: 1,
  architecture: 2,
  docs: 3,
  develop: 4,
  qa: 5,
  review: 6,
  "final-review": 6,
  suggestions: 4,
  revise: 4,
  "qa-again": 5,
  "review-again": 6,
  rescan: 7,
  finish: 8,
};
const REVISING = ["suggestions", "revise", "qa-again", "review-again"];
const STEP_OF = Object.fromEntries(Object.entries(GATE_OF).map(([step, gate]) => [gate, step]));
const ROUNDS = {
  BUG: 3,
  FINDING: 3,
  TEST_FINDING: 3,
  ARCH_CONFLICT: 2,
  PLAN_CONFLICT: 2,
  BLOCKER: 2,
  SCOPE_EXPANSION: 2,
  GOAL_UNMET: 20,
};

export function must(holds, rule) {
  if (!holds) throw new Error(`Broken rule: ${rule}`);
}

/** Each version of a plan has its own summary, of a task its own description, and of an architecture its own note. */
export class Oracle {
  /** What each unit last passed on, until it is tried again, and the last gate that each version of a task passed. */
  passes = new Map();
  reached = new Map();
  built = new Set();
  verified = new Set();
  reviewedWhole = new Set();
  units = new Map();
  live = new Map();
  reserved = new Map();
  counts = new Map();
  /** What people asked for and no step has dealt with, by the step that must. */
  asked = { plan: 0, sync: 0 };
  served = { plan: 0, sync: 0 };
  unanswered = new Set();
  spent = 0;
  minutes = 0;
  paused = false;
  roundAt = -Infinity;
  judgedSinceRound = true;

  constructor(start, note) {
    Object.assign(this, { start, note, cap: start.cap, base: start.base.sha, head: start.head ?? start.base.sha });
  }

  get documents() {
    return `${this.plan?.summary} ${this.design}`;
  }

  get shown() {
    return `${this.documents} ${this.failing}`;
  }

  get code() {
    return `${this.head} ${this.base}`;
  }

  isFree(step) {
    const isScan = step.endsWith("scan") && ["bug", "revision"].includes(this.start.flow);
    return isScan || ["finish", "suggestions", "qa-again"].includes(step) || (step === "rescan" && this.isRevised);
  }

  task(id) {
    return this.plan.tasks.find((task) => task.id === id);
  }

  version(id) {
    return this.task(id)?.description;
  }

  subject({ step, tasks }) {
    if (step === "scan") return "base";
    if (step === "plan") return this.plan?.summary;
    if (step === "architecture" || step === "docs") return this.documents;
    const versions = tasks.map((id) => this.version(id)).join();
    if (step === "develop") return versions;
    return `${this.code} ${tasks.length > 0 ? versions : this.documents}`;
  }

  stands(step) {
    return this.passes.has(step) && this.passes.get(step) === this.subject({ step, tasks: [] });
  }

  allReached(gate, ids = this.plan.tasks.map(({ id }) => id)) {
    return ids.every((id) => this.reached.get(this.version(id)) >= gate);
  }

  holds(gate) {
    if (this.start.flow === "review") return this.stands("pull-review");
    if (this.start.adopted) {
      if (gate === 0) return this.stands("scan");
      return !this.hasCommitted || ({ 5: this.verified, 6: this.reviewedWhole }[gate]?.has(this.code) ?? true);
    }
    if (gate === 4) return this.allReached(4);
    if (gate === 5) return this.allReached(5) && this.verified.has(this.code);
    if (gate === 6) return this.allReached(6) && this.reviewedWhole.has(this.code);
    return this.stands(STEP_OF[gate]);
  }

  mustHoldBefore(gate, what) {
    for (let earlier = 0; earlier < gate; earlier++)
      if (!this.holds(earlier)) must(false, `${what} comes after gate ${earlier}`);
  }

  withinConsent() {
    const { plan, consent } = this;
    if (this.start.waitsForApproval && (!consent || this.revised)) return false;
    const within = (terms, allowed = []) => terms.every((term) => allowed.includes(term));
    const criteria = (of) => of.tasks.flatMap((task) => task.criteria);
    return (
      ["newDependencies", "changedExpectations", "harnessChanges"].every((key) =>
        within(plan[key], consent?.plan[key]),
      ) &&
      within(this.failing, consent?.failing) &&
      within(consent?.plan.requirements ?? this.requirements, plan.requirements) &&
      (!this.start.waitsForApproval || within(criteria(consent.plan), criteria(plan)))
    );
  }

  mustBeDue({ unit, step, tasks }) {
    const gate = GATE_OF[step];
    if (gate === undefined) return;
    this.mustHoldBefore(tasks.length > 0 ? 4 : gate, unit);
    if (gate < 4 || this.start.adopted) return;
    must(this.approved === this.shown, `${unit} works under the plan that was approved`);
    must(this.withinConsent(), `${unit} stays within what a person allowed`);
    if (step === "final-review") must(this.allReached(6), "the last review comes after every batch's");
    if (REVISING.includes(step)) must(this.allReached(6), `${unit} comes after every task has been reviewed`);
    if (gate > 4) must(this.allReached(gate - 1, tasks), `${unit} comes after gate ${gate - 1} for its tasks`);
  }

  count(key, limit) {
    this.counts.set(key, (this.counts.get(key) ?? 0) + 1);
    must(this.counts.get(key) <= limit, `${key} happens ${limit} times at most`);
  }

  fallBack(ids, gate) {
    for (const version of ids.map((id) => this.version(id)))
      this.reached.set(version, Math.min(gate, this.reached.get(version) ?? 3));
  }

  pass(unit) {
    const { step, tasks } = unit;
    this.passes.set(unit.unit, this.subject(unit));
    for (const version of tasks.map((id) => this.version(id)))
      this.reached.set(version, Math.max(GATE_OF[step], this.reached.get(version) ?? 3));
    if (step === "develop") this.built.add(tasks[0]);
    if (step === "qa" || step === "qa-again") this.verified.add(this.code);
    if (
      ["final-review", "review-again"].includes(step) ||
      (step === "review" && [...this.built].every((id) => tasks.includes(id)))
    )
      this.reviewedWhole.add(this.code);
    for (const kind of ["retry", "death", "continuation"]) this.counts.delete(`${unit.unit} ${kind}`);
  }

  charge({ attempt, cost }) {
    this.reserved.delete(attempt);
    this.spent += cost.dollars;
    this.minutes += cost.minutes;
  }

  assigned(entry) {
    const { unit, step, tasks } = entry;
    must(!this.paused, "a paused run starts no step");
    must(!this.live.has(unit), `${unit} has one attempt at a time`);
    this.mustBeDue(entry);
    must((this.counts.get(`${unit} death`) ?? 0) < 3, "a person is asked after three dead jobs");
    const free = this.isFree(step);
    must(free || (this.spent < this.cap.dollars && this.minutes < this.cap.minutes), "no expert starts past the cap");
    const files = (id) => Object.values(this.task(id).files).flat();
    for (const other of this.live.values()) {
      must(step === "develop" && other.step === "develop", "only developers work side by side");
      must(!files(tasks[0]).some((file) => files(other.tasks[0]).includes(file)), "tasks side by side share no file");
      this.note("side by side");
    }
    must(this.live.size < this.start.batchSize, "no more run at once than the batch size");
    if (step === "develop") this.developing(entry);
    if (step === "qa" || step === "review") this.judgedSinceRound = true;
    this.passes.delete(unit);
    this.fallBack(tasks, GATE_OF[step] - 1);
    const record = { unit, step, tasks, attempt: entry.attempt, about: this.subject(entry) };
    this.units.set(unit, record);
    this.live.set(unit, record);
  }

  developing({ tasks, at }) {
    const built = (id) => this.built.has(id);
    must(this.task(tasks[0]).dependsOn.every(built), "a task comes after those it depends on");
    if (!this.judgedSinceRound) return;
    must(Date.parse(at) >= this.roundAt + (this.loop ?? 0) * 60_000, "a loop does one round in an interval");
    this.roundAt = Date.parse(at);
    this.judgedSinceRound = false;
  }

  attempt(id) {
    return this.live.get(id.slice(0, id.lastIndexOf(".")));
  }

  finished(entry) {
    const { outcome, output } = entry;
    const unit = this.attempt(entry.attempt);
    must(unit?.attempt === entry.attempt, "a superseded attempt has no result");
    must(unit.step === "sync" || unit.about === this.subject(unit), `the result of ${unit.unit} is about its subject`);
    this.live.delete(unit.unit);
    this.charge(entry);
    unit.outcome = outcome;
    if (!outcome.verdict?.passed) return;
    this.head = entry.head ?? this.head;
    this.hasCommitted ||= output?.kind === "work";
    for (const { item } of entry.heard?.answers ?? []) must(this.unanswered.delete(item), `${item} is answered once`);
    if (unit.asked !== undefined) this.served[unit.step] = unit.asked;
    if (output?.kind === "scan") this.requirements = output.requirements;
    if (output?.kind === "plan") this.plan = output.plan;
    if (output?.kind === "architecture") this.design = output.architecture.responses[0].note;
    if (output?.kind === "sync") this.base = output.base;
    this.failing = output?.baseline?.failing ?? this.failing;
    this.pass(unit);
  }

  reopened({ from, targets, stale }) {
    for (const key of [...targets, ...stale]) this.live.delete(key);
    if (!from) return;
    const { step, tasks, outcome } = this.units.get(from.unit);
    const { signal } = from;
    this.note(`back from ${step} for ${signal}`);
    for (const task of tasks.length > 0 ? tasks : [""]) this.count(`${step} ${task} ${signal}`, ROUNDS[signal]);
    this.counts.delete(`${from.unit} retry`);
    const blamed = (outcome.verdict.tasks ?? tasks).filter((id) => step === "final-review" || tasks.includes(id));
    if (signal === "BUG" || signal === "FINDING") this.fallBack(blamed, 3);
    if (signal === "TEST_FINDING") this.fallBack(blamed, 4);
  }

  /** A person has looked, which renews the limits, and gives up an attempt that could not be dispatched. */
  renewed() {
    this.counts.clear();
    this.live.delete(this.stopped);
    this.stopped = undefined;
  }

  read(entry) {
    const unit = this.units.get(entry.unit);
    switch (entry.type) {
      case "step.assigned":
        return this.assigned(entry);
      case "step.claimed": {
        this.reserved.set(entry.attempt, entry.reserved);
        const claimed = this.attempt(entry.attempt);
        claimed.asked = this.asked[claimed.step];
        return;
      }
      case "step.finished":
        return this.finished(entry);
      case "step.discarded":
        return this.charge(entry);
      case "step.died": {
        const dead = this.attempt(entry.attempt);
        if (dead?.attempt === entry.attempt) {
          this.live.delete(dead.unit);
          this.count(`${dead.unit} death`, 3);
        }
        return this.charge(entry);
      }
      case "step.retried":
        return unit.outcome.kind === "continue"
          ? this.count(`${entry.unit} continuation`, 4)
          : this.count(`${entry.unit} retry`, 2);
      case "step.reused":
        if (entry.unit === "approval") return must(this.approved === this.shown, "a reused approval is of this plan");
        must(
          this.passes.get(entry.unit) === this.subject(unit),
          `the reused pass of ${entry.unit} is about its subject`,
        );
        if (unit.step === "develop") must(this.allReached(4, unit.tasks), "work that was sent back is done again");
        this.mustBeDue(unit);
        return this.pass(unit);
      case "step.excused":
        must(
          unit.outcome.verdict.waivable.every((id) => this.waived?.includes(id)),
          "only a waiver excuses",
        );
        must(unit.about === this.subject(unit), `the waived verdict of ${entry.unit} is about its subject`);
        return this.pass(unit);
      case "steps.reopened":
        return this.reopened(entry);
      case "plan.proposed":
        this.mustHoldBefore(4, "a proposal");
        this.proposed = this.shown;
        this.number = entry.number;
        return;
      case "plan.approved":
        must(this.proposed === this.shown && entry.number === this.number, "an approval is of what was shown");
        this.approved = this.shown;
        if (entry.order) Object.assign(this, { consent: { plan: this.plan, failing: this.failing }, revised: false });
        else if (this.consent) this.note("amendment on an earlier approval");
        return must(this.withinConsent(), "only a person approves what needs one");
      case "plan.revised":
      case "goal.set":
        this.revised ||= entry.type === "plan.revised";
        this.asked.plan += 1;
        return this.renewed();
      case "feedback.received":
        for (const { id } of entry.items) this.unanswered.add(id);
        return this.renewed();
      case "flow.revised":
        this.isRevised = true;
        return;
      case "question.answered":
      case "run.resumed":
        return this.renewed();
      case "run.stopped":
        this.stopped = entry.unit;
        return;
      case "sync.requested":
        // A request adds nothing to one that is still being met.
        this.asked.sync = this.served.sync + 1;
        for (const key of this.counts.keys()) if (REVISING.includes(key.split(" ")[0])) this.counts.delete(key);
        return;
      case "finding.waived":
        this.waived = [...(this.waived ?? []), entry.id];
        return;
      case "loop.set":
        this.loop = entry.minutes;
        return;
      case "budget.changed":
        this.cap = entry.cap;
        return;
      case "head.moved":
        this.head = entry.head;
        return;
      case "run.ready":
        return this.mustBeReady();
      case "run.ended":
        this.live.clear();
        must(
          !this.start.adopted || ["done", "cancelled"].includes(entry.outcome),
          "a person's pull request stays theirs",
        );
        if (entry.outcome === "merged") this.mustBeReady();
    }
  }

  mustBeReady() {
    if (this.start.flow === "review")
      return must(this.units.get("pull-review").outcome.verdict, "a review has a verdict");
    this.mustHoldBefore(9, "being ready");
    must(this.start.adopted || (this.approved === this.shown && this.withinConsent()), "what is ready was approved");
    must(this.served.plan === this.asked.plan, "the planner has seen all that people asked for");
    must(this.unanswered.size === 0, "all feedback has been dealt with");
    must(this.served.sync === this.asked.sync, "a sync that was asked for is done");
  }

  mustBeWithinBudget() {
    let total = this.spent;
    for (const dollars of this.reserved.values()) total += dollars;
    must(total <= this.cap.dollars, "what is spent and reserved stays within the cap");
  }
}
