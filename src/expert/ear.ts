import type { State } from "../pipeline/state.ts";
import { steeringOf, steeringRole } from "../pipeline/steering.ts";
import { type Section, writeBrief } from "./brief/brief.ts";
import type { StepContext } from "./step.ts";

const ADVICE = {
  planner:
    "Work this into the plan. If it adds, alters or withdraws a requirement, record that in addRequirements and dropRequirements, quoting their words.",
  developer:
    "Follow this where it concerns your task, and leave what concerns a later task to that task. If it needs other criteria, other files or a change to finished work, call `blocked` with BLOCKER, and the plan is changed for it.",
  other: "A planner or a developer acts on this after you, so do not object that the work lacks it yet.",
  taken: "This stands above the wording of the plan. Keep to it wherever it concerns your work.",
};

/** Brings a maintainer's revisions into one conversation, and knows which of them a result follows. */
export class Ear {
  private readonly role: ReturnType<typeof steeringRole>;
  private readonly atStart: number;
  private told: number;
  private readonly submitted = new Map<unknown, number>();

  constructor(private readonly context: StepContext) {
    const { state, unit } = context;
    this.role = steeringRole(state, unit);
    this.atStart = this.told = state.revisions.length;
  }

  get briefing(): Section {
    return this.section(steeringOf(this.context.state));
  }

  /** Empty if there is none. */
  async news(): Promise<string> {
    const fresh = await this.untold();
    this.told += fresh.length;
    return writeBrief([this.section(fresh)]);
  }

  /** One more turn costs less than one more job. */
  async objections(): Promise<string[]> {
    const isBehind = this.role !== "other" && (await this.untold()).length > 0;
    return isBehind ? ["A maintainer has just written. Their words follow."] : [];
  }

  noteSubmitted(result: unknown): void {
    this.submitted.set(result, this.told);
  }

  /** How many revisions had been told when the result was submitted, if more than the brief held. */
  heardFor(result: unknown): number | undefined {
    const heard = this.submitted.get(result);
    return heard === this.atStart ? undefined : heard;
  }

  private async untold(): Promise<State["revisions"]> {
    await this.context.listen?.();
    return this.context.state.revisions.slice(this.told);
  }

  private section(revisions: State["revisions"]): Section {
    const said = revisions.map(({ by, text, takenBy }) => ({ by, text, note: ADVICE[takenBy ? "taken" : this.role] }));
    return ["a_maintainer_said_during_the_run", said];
  }
}
