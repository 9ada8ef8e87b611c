import { load } from "js-yaml";
import { KEYS } from "../agent/providers/keys.ts";
import { RELAY_WORKFLOW, VERIFY_WORKFLOW } from "../github/checks/pull-event.ts";
import { savingJobIn } from "../github/read/saving-job.ts";
import { STEP_WORKFLOW } from "../github/write/jobs.ts";
import type { Settings } from "../settings/schema.ts";
import { normalised, readOwn } from "./disk.ts";
import { type Finding, failed, ok } from "./finding.ts";
import { type Installed, WORKFLOW_FOLDER } from "./record.ts";

const COMMAND_WORKFLOW = `${WORKFLOW_FOLDER}/dev-genius.yml`;
const REVIEW_EVENTS = ["pull_request_review", "pull_request_review_comment"];

/** Whether the checkout holds all that init wrote, in a form that GitHub can read. */
export async function checkFiles(root: string, installed: Installed, settings?: Settings): Promise<Finding> {
  const workflows = Object.keys(installed.originals).filter((path) => path.startsWith(WORKFLOW_FOLDER));
  if (settings?.otherPullRequests === "verify" && !workflows.includes(VERIFY_WORKFLOW))
    return failed(`otherPullRequests is verify, but ${VERIFY_WORKFLOW} is not installed.`, "Run dg init to add it.");
  const triggers = new Map<string, string[]>();
  for (const path of [...workflows, ...installed.generated]) {
    const text = await readOwn(root, path);
    if (text === null) return failed(`${path} is missing.`, "Run dg init to write it again.");
    if (!workflows.includes(path)) continue;
    try {
      triggers.set(path, eventsOf(load(normalised(text))));
    } catch (error) {
      return failed(`${path} is not valid YAML.`, "Mend it, or delete it and run dg init.", (error as Error).message);
    }
  }
  const isUnlike =
    savingJobIn(normalised((await readOwn(root, `${WORKFLOW_FOLDER}/${STEP_WORKFLOW}`)) ?? "")) === "unlike";
  const slow = isUnlike
    ? ` The two jobs of ${STEP_WORKFLOW} differ, so each step installs. Make them alike to install once.`
    : "";
  return reviewFault(triggers, installed) ?? ok(`Dev-Genius ${installed.version} is in this checkout.${slow}`);
}

function eventsOf(workflow: unknown): string[] {
  const { on = [] } = Object(workflow);
  return [on].flat().flatMap((each) => (typeof each === "string" ? each : Object.keys(each ?? {})));
}

/** A review's events run a workflow as the pull request has it, so they must reach the relay, and no other. */
function reviewFault(triggers: Map<string, string[]>, { app }: Installed): Finding | undefined {
  const isReviews = (event: string): boolean => REVIEW_EVENTS.includes(event);
  const [exposed] = [...triggers].find(([path, events]) => path !== RELAY_WORKFLOW && events.some(isReviews)) ?? [];
  if (exposed)
    return failed(
      `${exposed} listens to reviews, and would run as a pull request has it.`,
      "Take those events out: the relay passes them on.",
    );
  const needed = [...REVIEW_EVENTS.map((event) => [RELAY_WORKFLOW, event]), [COMMAND_WORKFLOW, "workflow_run"]];
  const [path, event] = needed.find(([path = "", event = ""]) => !app && !triggers.get(path)?.includes(event)) ?? [];
  const fix = "Run dg init to upgrade it or, if you took that event out, put it back.";
  return path ? failed(`${path} does not listen to ${event}, so commands in reviews are not heard.`, fix) : undefined;
}

/** The keys that the step workflow takes from secrets. None once it names federation, another platform or an environment. */
export async function keySecrets(root: string): Promise<string[]> {
  const text = (await readOwn(root, `${WORKFLOW_FOLDER}/${STEP_WORKFLOW}`))?.replace(/#.*/g, "");
  const elsewhere = /ANTHROPIC_FEDERATION_RULE_ID|^ +environment:|model-platform: *(?! |["']?anthropic)/im;
  if (text === undefined) return KEYS;
  return elsewhere.test(text) ? [] : KEYS.filter((key) => new RegExp(`secrets\\.${key}\\b`, "i").test(text));
}
