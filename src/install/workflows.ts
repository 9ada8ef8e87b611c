import { load } from "js-yaml";
import { VERIFY_WORKFLOW } from "../github/checks/pull-event.ts";
import { STEP_WORKFLOW } from "../github/write/jobs.ts";
import type { Settings } from "../settings/schema.ts";
import { normalised, readOwn } from "./disk.ts";
import { type Finding, failed, ok } from "./finding.ts";
import { type Installed, WORKFLOW_FOLDER } from "./record.ts";

/** Whether the checkout holds all that init wrote, in a form that GitHub can read. */
export async function checkFiles(root: string, installed: Installed, settings?: Settings): Promise<Finding> {
  const workflows = Object.keys(installed.originals).filter((path) => path.startsWith(WORKFLOW_FOLDER));
  if (settings?.otherPullRequests === "verify" && !workflows.includes(VERIFY_WORKFLOW))
    return failed(`otherPullRequests is verify, but ${VERIFY_WORKFLOW} is not installed.`, "Run dg init to add it.");
  for (const path of [...workflows, ...installed.generated]) {
    const text = await readOwn(root, path);
    if (text === null) return failed(`${path} is missing.`, "Run dg init to write it again.");
    if (!workflows.includes(path)) continue;
    try {
      load(normalised(text));
    } catch (error) {
      return failed(`${path} is not valid YAML.`, "Mend it, or delete it and run dg init.", (error as Error).message);
    }
  }
  return ok(`Dev-Genius ${installed.version} is in this checkout.`);
}

/** False once the step workflow names federation, a cloud platform, an environment or another secret. */
export async function usesKeySecret(root: string): Promise<boolean> {
  const text = (await readOwn(root, `${WORKFLOW_FOLDER}/${STEP_WORKFLOW}`))?.replace(/#.*/g, "");
  const elsewhere = /ANTHROPIC_FEDERATION_RULE_ID|^ +environment:|model-platform: *(?! |["']?anthropic)/im;
  return text === undefined || (/secrets\.ANTHROPIC_API_KEY\b/i.test(text) && !elsewhere.test(text));
}
