import { criteriaOf, type Plan } from "../../domain/outputs/plan.ts";
import type { Section } from "../../expert/brief/brief.ts";
import { quotesFrom } from "../../expert/judging/citations.ts";
import { documentOf, doesNotApply } from "../../pipeline/documents.ts";
import type { State } from "../../pipeline/state.ts";
import type { Ground } from "./judge.ts";

// What is different about planning from a PRD.

const DEPLOYMENT_FILE = /^(Dockerfile|Containerfile|Procfile)$/;

export function productSections(state: State): Section[] {
  return [
    ...(["prd", "design", "ui"] as const).map((kind): Section => [kind, documentOf(state, kind)]),
    ["deployment", isDeployed(state) && "The product is to be ready for deployment."],
    [
      "already_built",
      state.definition.from === "deployment" && "Only the deployment task is left. Give it the criteria.",
    ],
  ];
}

/** The part of gate 1 that holds a plan to its PRD. */
export function productFaults(plan: Plan, state: State, { files }: Pick<Ground, "files">): string[] {
  const prd = documentOf(state, "prd");
  if (!prd) return [];
  const criteria = plan.tasks.flatMap((task) => criteriaOf(plan, task));
  const uncopied = prd.requirements
    .filter(({ id }) => plan.requirements.some((kept) => kept.id === id))
    .flatMap(({ id, criteria: wanted }) => {
      const own = criteria.filter(({ requirement }) => requirement === id);
      const copied = quotesFrom(own.map(({ text }) => text).join("\n"));
      return wanted.filter((text) => !copied(text)).map((text) => `No task has this criterion of ${id}: ${text}`);
    });
  const deploying = plan.tasks.some(({ role }) => role === "devops");
  const hasFiles = state.definition.from !== "deployment" && [...files].some((path) => DEPLOYMENT_FILE.test(path));
  return [
    ...uncopied,
    ...(isDeployed(state) && !deploying && !hasFiles ? ["No devops task writes the deployment files."] : []),
    ...(!isDeployed(state) && deploying ? ["Nothing is to be deployed, so there is no devops task."] : []),
  ];
}

function isDeployed(state: State): boolean {
  return state.definition.steps.some((def) => def.name === "devops" && !doesNotApply(state, def));
}
