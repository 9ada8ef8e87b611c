import { replaceable } from "../../src/pipeline/commands/index.ts";
import { carriedOver } from "../../src/pipeline/documents.ts";
import { flowFor } from "../support/histories.js";
import { must } from "./oracle.js";
import { World } from "./world.js";

/** The rules about documents, for any flow. They read only the log and the flow's steps. */
class Rules {
  documents = new Map();
  /** What each step, and each task at each step, last passed on. */
  passes = new Map();
  live = new Map();
  /** The steps that stand from an earlier run. A team's own documents are written afresh, and do not undo them. */
  carried = new Set();

  constructor({ definition, base }, note) {
    Object.assign(this, { steps: definition.steps, code: base.sha, note });
  }

  step(name) {
    return this.steps.find((def) => def.name === name);
  }

  upstream({ needs }) {
    const direct = needs.map((name) => this.step(name));
    return [...new Set(direct.flatMap((def) => [def, ...this.upstream(def)]))];
  }

  applies({ when }) {
    if (when === "interface") return this.documents.get("prd")?.userInterface !== false;
    return when === "service" ? Boolean(this.documents.get("design")?.product) : !when;
  }

  /** A version of a document has its own summary, and so has one of a plan. */
  subject(def) {
    const inputs = def.subject === "document" ? this.upstream(def) : this.steps;
    const counts = (each) => this.applies(each) && !(each.prompt && this.carried.has(def.name));
    const documents = inputs
      .filter(({ again }) => !again)
      .map((each) => counts(each) && this.documents.get(each.name)?.summary)
      .join();
    if (def.subject === "base") return this.documents.get("prd")?.summary;
    if (def.subject === "document" || def.name === "plan") return documents;
    return `${documents} ${this.plan?.summary} ${def.subject === "head" && this.code}`;
  }

  mustStand(defs, what) {
    for (const def of defs.filter((each) => each.each === "run" && this.applies(each))) {
      const stands = this.passes.has(def.name) && this.passes.get(def.name) === this.subject(def);
      must(stands, `${what} comes after ${def.name} has passed on what now stands`);
    }
  }

  pass(name, tasks = []) {
    this.passes.set(name, this.subject(this.step(name)));
    for (const task of tasks)
      this.passes.set(`${name} ${task}`, this.plan.tasks.find(({ id }) => id === task).description);
    if (name === "qa" || name === "qa-again") this.verified = this.code;
  }

  finished({ attempt, outcome, output, head }) {
    const { step, tasks } = this.live.get(attempt);
    if (!outcome.verdict?.passed) return;
    this.code = head ?? this.code;
    if (output?.kind === "document") this.documents.set(step, output.document);
    this.plan = output?.plan ?? this.plan;
    this.pass(step, tasks);
  }

  read(entry) {
    const { type, unit } = entry;
    if (type === "flow.revised") this.steps = entry.steps;
    if (type === "step.assigned") {
      this.live.set(entry.attempt, entry).set(unit, entry);
      const inputs = this.upstream(this.step(entry.step)).filter(({ subject }) => subject !== "head");
      must(!this.paused, "a paused run starts no step");
      this.mustStand(inputs, unit);
    }
    if (type === "step.finished") this.finished(entry);
    if (type === "step.excused") this.pass(this.live.get(unit).step, this.live.get(unit).tasks);
    if (type === "document.adopted") this.documents.set(unit, entry.document);
    if (type === "document.adopted" || type === "confirmation.carried") {
      this.carried.add(unit);
      this.pass(unit);
    } else this.carried.delete(unit);
    if (type === "documents.proposed") this.shown = [unit, this.subject(this.step(unit))];
    if (type === "documents.approved") this.passes.set(...this.shown);
    if (type === "plan.proposed") this.proposed = this.subject(this.step(unit));
    if (type === "plan.approved") this.passes.set("approval", this.proposed);
    if (type === "head.moved") this.code = entry.head;
    if (entry.from) this.note(`back from ${this.live.get(entry.from.unit).step} for ${entry.from.signal}`);
    if (type === "run.ready" || entry.outcome === "merged") this.mustBeReady();
  }

  mustBeReady() {
    this.mustStand(this.steps, "being ready");
    for (const { name } of this.steps.filter(({ each }) => each !== "run"))
      for (const { id, description } of this.plan.tasks)
        must(this.passes.get(`${name} ${id}`) === description, `${id} has passed ${name} when the run is ready`);
    must(this.verified === this.code, "QA has passed the head that is ready");
  }

  mustBeWithinBudget() {}
}

const SIGNALS = {
  "tech-review": ["REVISION_NEEDED"],
  qa: ["REVISION_NEEDED", "REVISION_NEEDED", "RETRY"],
  design: ["RETRY", "BLOCKER"],
  devops: ["BLOCKER"],
};

/** A world whose flow has documents, and whose people type only what the run suggests. */
export class IdeaWorld extends World {
  constructor({ flow, options, pack, earlier, ...settings }, note) {
    const composed = flowFor(flow, flow === "idea" ? options : {}, pack);
    const { events: opening } = carriedOver(composed, earlier);
    const waitsForApproval = options.hitlLevel === "interactive";
    super({ ...settings, flow, definition: composed, waitsForApproval, opening, Rules }, note);
  }

  move(seed) {
    super.move(seed);
    this.checkRows();
  }

  checkRows() {
    const { state } = this;
    for (const { options } of this.suggested().filter(({ name }) => name === "build")) {
      const { lacking } = carriedOver({ ...state.definition, from: options.continueFrom }, state);
      must(replaceable(state) && !lacking, "a build that is suggested can start");
    }
  }

  attend(wait) {
    const [first, second] = this.suggested();
    if (["budget", "tests", "waiver"].includes(wait.cause)) return super.attend(wait);
    this.say(second?.name === "revise" && this.revisions++ % 3 === 0 && !this.finishing ? second : first);
  }

  revisions = 0;

  finish(attended) {
    this.finishing = true;
    super.finish(attended);
  }

  isFree(step) {
    return !this.oracle.step(step).expert;
  }

  wayToFail(unit) {
    const { step } = unit;
    return SIGNALS[step] && !this.dice.oneIn(3) ? this.dice.pick(SIGNALS[step]) : super.wayToFail(unit);
  }

  setback(unit, how) {
    const { dice, state } = this;
    if (how === "stop" && unit.step === "scan" && state.flow === "idea")
      return { kind: how, cause: "tests", message: "m", fix: "f" };
    const outcome = super.setback(unit, how);
    const written = ["prd", "design", "ui"].filter((name) => state.documents.has(name));
    if (how === "REVISION_NEEDED") outcome.verdict.documents = [dice.pick(written), dice.pick(written)];
    return outcome;
  }

  success(unit) {
    const { dice, state } = this;
    const { subject, prompt } = this.oracle.step(unit.step);
    if (subject !== "document") return super.success(unit);
    const fresh = { kind: prompt ? "note" : unit.step, summary: dice.fresh(), userInterface: !dice.oneIn(4) };
    const document = { ...fresh, ...(!dice.oneIn(4) && { product: {} }) };
    return { output: { kind: "document", document: (dice.oneIn(4) && state.documents.get(unit.step)) || document } };
  }
}
