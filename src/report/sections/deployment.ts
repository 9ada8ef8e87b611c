import type { Deployment, DeploymentEnd } from "../../domain/deployment.ts";
import { inline } from "../../text/escape.ts";
import { bullets, paragraphs } from "../../text/wording.ts";

const HEADINGS: Record<DeploymentEnd["result"], string> = {
  succeeded: "Deployed",
  failed: "The deployment failed",
  "not-started": "Not deployed",
  unknown: "The deployment's result is not known",
};

export function deploymentComment({ result, message, fix, addresses }: DeploymentEnd, run: Deployment["run"]): string {
  return paragraphs(
    `## ${HEADINGS[result]}`,
    bullets(addresses.map(({ environment, url }) => `${inline(environment, 100)}: <${url}>`)),
    `${inline(message, 2_000)}${run ? ` See [the workflow run](${run.url}).` : ""}`,
    fix && inline(fix, 1_000),
  );
}

export function deploymentLine({ result, message, addresses }: DeploymentEnd): string {
  return [`${HEADINGS[result]}:`, message, ...addresses.map(({ url }) => url)].join(" ");
}
