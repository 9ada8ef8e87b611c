import type { Flow, StepDef } from "../../domain/flow.ts";
import { doesNotApply } from "../documents.ts";
import type { Batch, State } from "../state.ts";
import { stepNamed } from "./flows.ts";

/** A place in the flow for one unit, whether or not it has begun. */
export interface Slot {
  key: string;
  def: StepDef;
  batch?: Batch;
  tasks: string[];
}

/** A flow laid over a run's batches. */
export class Graph {
  readonly flow: Flow;
  private readonly completed = new Map<StepDef, boolean>();

  constructor(private readonly state: State) {
    this.flow = state.definition;
  }

  slotsOf(def: StepDef, batches: Batch[] = this.state.batches): Slot[] {
    if (def.each === "run") return this.skipped(def) ? [] : [{ key: def.name, def, tasks: [] }];
    const slots: Slot[] = [];
    for (const batch of batches) {
      if (def.each === "batch") slots.push({ key: `${def.name}.${batch.id}`, def, batch, tasks: batch.tasks });
      else for (const task of batch.tasks) slots.push({ key: `${def.name}.${task}`, def, batch, tasks: [task] });
    }
    return slots;
  }

  slots(): Slot[] {
    return this.flow.steps.flatMap((def) => this.slotsOf(def));
  }

  slotsIn(batch: Batch): Slot[] {
    return this.flow.steps.filter((def) => def.each !== "run").flatMap((def) => this.slotsOf(def, [batch]));
  }

  passed(slot: Slot): boolean {
    return this.state.units.get(slot.key)?.status === "passed";
  }

  batchDone(batch: Batch): boolean {
    return this.slotsIn(batch).every((slot) => this.passed(slot));
  }

  doneTasks(): Set<string> {
    return new Set(this.state.batches.filter((batch) => this.batchDone(batch)).flatMap((batch) => batch.tasks));
  }

  /** The step and all before it have passed, for every task of the plan. */
  complete(def: StepDef): boolean {
    const known = this.completed.get(def);
    if (known !== undefined) return known;
    const complete =
      (def.each === "run" || this.allTasksBatched()) &&
      this.slotsOf(def).every((slot) => this.passed(slot)) &&
      this.needsOf(def).every((need) => this.complete(need));
    this.completed.set(def, complete);
    return complete;
  }

  due(slot: Slot): boolean {
    if ((this.state.units.get(slot.key)?.status ?? "open") !== "open") return false;
    const { batch } = slot;
    return this.needsOf(slot.def).every((need) =>
      batch && need.each !== "run" ? this.slotsOf(need, [batch]).every((s) => this.passed(s)) : this.complete(need),
    );
  }

  firstDue(): Slot | undefined {
    for (const def of this.flow.steps) {
      const due = this.slotsOf(def).find((slot) => this.due(slot));
      if (due) return due;
    }
    return undefined;
  }

  /** What the batches need from the run has passed, and no batch is under way. */
  readyForBatch(): boolean {
    const perBatch = this.flow.steps.filter((def) => def.each !== "run");
    const needs = perBatch.flatMap((def) => this.needsOf(def)).filter((need) => need.each === "run");
    return (
      needs.every((need) => this.complete(need)) &&
      this.state.plan !== undefined &&
      this.state.batches.every((batch) => this.batchDone(batch))
    );
  }

  /** The steps that need `def`, directly or not. */
  after(def: StepDef): StepDef[] {
    const reached = new Set([def.name]);
    return this.flow.steps.filter((step) => step.needs.some((need) => reached.has(need)) && reached.add(step.name));
  }

  private needsOf(def: StepDef): StepDef[] {
    return def.needs.map((name) => stepNamed(this.flow, name));
  }

  private skipped(def: StepDef): boolean {
    // A revision's own review reads across whatever batches come later.
    if (def.when === "several-batches") return this.state.batches.length < 2 || this.flow.revised === true;
    return def.when === "sync" || doesNotApply(this.state, def);
  }

  private allTasksBatched(): boolean {
    const batched = new Set<string>();
    for (const batch of this.state.batches) for (const task of batch.tasks) batched.add(task);
    return this.state.plan?.tasks.every((task) => batched.has(task.id)) ?? false;
  }
}
