import type { Stop } from "../../domain/events.ts";
import type { StepDef } from "../../domain/flow.ts";
import { gateNumber, type Rejection, type Signal } from "../../domain/gate.ts";
import { dollars } from "../../text/wording.ts";
import { isAside } from "../flows/flows.ts";
import type { State, Unit } from "../state.ts";

// Why a run stops for a person, in plain text.

const LIKELY_CAUSES: Record<Signal, string> = {
  RETRY: "the expert cannot produce what this gate needs from the request and the plan as they stand",
  PLAN_CONFLICT: "the request asks for things that cannot both hold, or that the code rules out",
  ARCH_CONFLICT: "no design fits both the plan and the existing code",
  BLOCKER: "the work cannot be done as it is described",
  SCOPE_EXPANSION: "the change reaches further than the planner can see, and needs splitting",
  BUG: "the developer and QA read a criterion differently, or the task is too large to get right at once",
  FINDING: "the finding goes to the design of the change, or is one that you would accept",
  TEST_FINDING: "the reviewer wants a kind of test that QA cannot write here",
  DISPUTED: "the developer disputes what was found, and one side is mistaken",
  GAP: "the plan did not foresee something that the finished change needs",
  REVISION_NEEDED: "the documents cannot settle this, and it needs a decision from you",
  STAGE_RETRY: "the step cannot be done from what the earlier ones give it",
  PLUGIN_FAULT:
    "a fault in the plugin. Mend it on the default branch, or list it under plugins.disable in the settings, then retry",
  GOAL_UNMET: "the goal cannot be reached, or its checks do not measure it",
};

export function pastLimit(def: StepDef, { failures }: Unit, { signal, summary, reasons }: Rejection): Stop {
  const tries = failures.length;
  const stuck =
    tries > 1 && new Set(failures).size === 1
      ? " Every attempt failed in the same way, so another is unlikely to help."
      : "";
  const earlier = failures.slice(0, -1).map((failure, index) => `Attempt ${index + 1}: ${failure}`);
  return {
    cause: "limit",
    message: `${def.gate ? `Gate ${gateNumber(def.gate)}` : `The ${def.name} step`} said no${tries > 1 ? ` ${tries} times` : ""}: ${summary}`,
    fix: `Likely cause: ${LIKELY_CAUSES[signal]}.${stuck}`,
    detail: [...earlier, ...(tries > 1 ? [`Attempt ${tries}:`] : []), ...reasons].join("\n"),
  };
}

export function budgetSpent({ cap, flow }: State): Stop {
  return {
    cause: "budget",
    message: `What is left of the ${dollars(cap.dollars)} budget cannot pay for another model call.`,
    fix: isAside(flow)
      ? "Put the question more narrowly, or raise budget.questionDollars in .github/dev-genius.yml."
      : "Raise the budget to carry on. Finished steps are kept.",
  };
}

export function minutesSpent({ cap }: State): Stop {
  return {
    cause: "budget",
    message: `The run has used its ${cap.minutes} runner minutes.`,
    fix: "Raise budget.runnerMinutes in .github/dev-genius.yml, then retry. Finished steps are kept.",
  };
}

export function jobsKeepDying({ key, deaths }: Unit): Stop {
  return {
    cause: "error",
    message: `${deaths} jobs for ${key} ended without a result, or never began.`,
    fix: "The last job's log should say why. Mend that, then retry.",
  };
}

export function jobsKeepRunningOut({ key, continuations }: Unit): Stop {
  return {
    cause: "limit",
    message: `${key} has run to the end of ${continuations} jobs without finishing.`,
    fix: "Likely cause: set-up and the tests leave too little of a job's time. Raise timeout-minutes and job-minutes in the step workflow.",
  };
}
