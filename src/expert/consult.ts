import { z } from "zod";
import { runAgent } from "../agent/loop.ts";
import { chooseModel, connectTiers } from "../agent/models.ts";
import type { Tool } from "../agent/tool.ts";
import { loadImage } from "../blackboard/images.ts";
import { type Remarks, stopFor } from "../domain/events.ts";
import { EXPERTS, type Signal } from "../domain/gate.ts";
import { Text } from "../domain/outputs/plan.ts";
import { budgetSpent } from "../pipeline/decide/escalation.ts";
import { revisable } from "../pipeline/documents.ts";
import { maskSecrets } from "../quality/secrets.ts";
import { dollars } from "../text/wording.ts";
import { closingSections, type Section, writeBrief } from "./brief/brief.ts";
import { documentSummaries, promptsForProduct } from "./brief/documents.ts";
import { guidanceFor } from "./brief/guidance.ts";
import { specExcerpt } from "./brief/spec.ts";
import { Ear } from "./ear.ts";
import { type Extras, withServers } from "./mcp/servers.ts";
import { sizingOf } from "./sizing.ts";
import { skillsFor } from "./skills.ts";
import { reject, type StepContext, type StepResult } from "./step.ts";

/** The fields that end every expert's result. */
export const remarkFields = { concerns: z.array(Text).default([]), assumptions: z.array(Text).default([]) };

interface Consultation<T> {
  prompt: string;
  brief: Section[];
  tools: Tool[];
  result: z.ZodType<T>;
  /** What it may send the work back with, if more than `BLOCKER`. */
  blockers?: Signal[];
  mayAsk?: boolean;
  /** The work is larger than the run's state shows. */
  isLarge?: boolean;
  /** What a later gate would object to. The expert hears it once, and it is no part of this verdict. */
  advise?(): Promise<string[]>;
  /** The gate. */
  judge(value: T): Promise<StepResult>;
}

/** Holds one fresh conversation with an expert, and has its result judged. */
export function consult<T extends Remarks>(context: StepContext, consultation: Consultation<T>): Promise<StepResult> {
  return withServers(context, (servers) => converse(context, consultation, servers));
}

async function converse<T extends Remarks>(
  context: StepContext,
  consultation: Consultation<T>,
  servers: Extras,
): Promise<StepResult> {
  const { settings, unit, budget, state, expert } = context;
  if (!expert) throw new Error(`${unit.key} has no expert to consult`);
  // The same model, having got it wrong twice, is not simply asked a third time.
  const escalation = (unit.rounds.RETRY ?? 0) + Math.max(0, unit.timesSentBack - 1);
  let judged: { value: T; result: StepResult } | undefined;
  // The log's own masking comes too late for the commit messages and the hashes that are made of a result.
  const judge = async (value: T): Promise<StepResult> => {
    if (judged?.value !== value)
      judged = { value, result: await consultation.judge(await maskSecrets(value, () => settings)) };
    return judged.result;
  };

  const mayAsk = consultation.mayAsk !== false && !state.definition.unattended;
  // A writer of documents objects to the others in its result.
  const revisions = new Map(
    unit.subject === "document" ? [] : revisable(state, unit).map((name) => [`REVISION_NEEDED:${name}`, name]),
  );

  // Asked together, the two share one listing of the base.
  const [skills, guidance] = await Promise.all([skillsFor(context), guidanceFor(context)]);
  const attached = consultation.brief.flatMap(([, , images = []]) => images);
  let advised: T | undefined;
  const ear = new Ear(context);
  const { spend, end: last } = await runAgent({
    // An expert that a team adds gets the analyst's model.
    ...chooseModel(
      connectTiers(context.model, settings),
      settings,
      EXPERTS.find((known) => known === expert) ?? "analyst",
      escalation,
      sizingOf(state, unit, consultation.isLarge),
    ),
    system: `${consultation.prompt}\n${context.promptOf(...promptsForProduct(context), "ground-rules")}`,
    brief: writeBrief([
      ...consultation.brief,
      ...documentSummaries(context, consultation.brief),
      ["nobody_can_be_asked", !mayAsk && "Choose the likeliest reading, and list it as an assumption."],
      ["from_the_spec", await specExcerpt(context)],
      ...skills.brief,
      ...servers.brief,
      ...guidance.brief,
      ear.briefing,
      ...closingSections(context),
    ]),
    images: await Promise.all(attached.map((image) => loadImage(context.repository, context.boardCommit, image))),
    tools: [...consultation.tools, ...skills.tools, ...guidance.tools, ...servers.tools],
    result: consultation.result,
    mayAsk,
    blockers: [...(consultation.blockers ?? ["BLOCKER"]), ...revisions.keys()],
    // A slip is cheaper to mend in the same conversation than in a new job.
    objections: async (value) => {
      ear.noteSubmitted(value);
      const { ending } = await judge(value);
      if (ending.kind === "reject" && ending.signal === "RETRY") return ending.reasons;
      if (ending.kind !== "pass") return [];
      const advice = [...((!advised && (await consultation.advise?.())) || []), ...(await ear.objections())];
      if (advice.length > 0) advised = value;
      return advice;
    },
    limits: {
      turns: settings.limits.turns,
      seconds: settings.limits.stepMinutes * 60,
      dollars: budget.slice - budget.spent,
    },
    onProgress: context.report,
    news: () => ear.news(),
    signal: context.signal,
  });
  budget.spent += spend.dollars;

  // Work that passed its gate is not lost because the conversation broke off over the advice.
  const isCutOff = last.kind === "problem" || last.kind === "no-result" || last.kind === "budget";
  const end = advised && advised === judged?.value && isCutOff ? { kind: "result" as const, value: advised } : last;
  switch (end.kind) {
    case "result":
      return {
        ...(await judge(end.value)),
        revisionsHeard: ear.heardFor(end.value),
        remarks: { concerns: end.value.concerns, assumptions: end.value.assumptions, guidance: guidance.gaps },
      };
    case "question":
      return { ending: end };
    case "blocked": {
      const who = `The ${expert}${unit.tasks.length > 0 ? ` of ${unit.tasks.join(", ")}` : ""}`;
      const document = revisions.get(end.cause);
      const cause = document
        ? { signal: "REVISION_NEEDED" as const, documents: [document] }
        : { signal: end.cause as Signal };
      const reasons = [`${who} says: ${end.reason}`];
      const ending = { kind: "reject" as const, summary: `${who} is blocked`, reasons, ...cause };
      return { ending, blocked: true, cutShort: cause.signal === "SCOPE_EXPANSION" };
    }
    case "problem":
      return { ending: { kind: "stop", ...stopFor(end.problem) } };
    case "no-result":
      return { ...reject(`The ${expert} gave no usable result`, [end.reason]), cutShort: true };
    case "budget":
      if (budget.shortage) return { ending: { kind: "stop", ...budget.shortage } };
      if (budget.slice < settings.budget.stepDollars) return { ending: { kind: "stop", ...budgetSpent(state) } };
      return {
        ending: {
          kind: "stop",
          cause: "limit",
          message: `The ${expert} did not finish within the ${dollars(budget.slice)} that one step may spend.`,
          fix: "Raise budget.stepDollars in .github/dev-genius.yml and retry, or ask for smaller tasks.",
        },
      };
  }
}
