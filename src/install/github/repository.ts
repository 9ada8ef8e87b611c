import { posix } from "node:path";
import { keysNeeded } from "../../agent/models.ts";
import { KEYS } from "../../agent/providers/keys.ts";
import { Problem } from "../../domain/errors/problem.ts";
import { found, type GitHub, statusOf } from "../../github/client.ts";
import { Settings } from "../../settings/schema.ts";
import { normalised } from "../disk.ts";
import { type Finding, failed, notChecked, ok, reasonOf } from "../finding.ts";
import { formatRecord, type Installed, RECORD_PATH, WORKFLOW_FOLDER } from "../record.ts";
import { keySecrets } from "../workflows.ts";
import { GATE_CONTEXTS, isFreePlan, requiredGates } from "./ruleset.ts";

/** The repository on GitHub, as the person's token sees it. */
export interface GitHubRepository extends GitHub {
  defaultBranch: string;
  mayWrite: boolean;
  isAdmin: boolean;
  isPrivate: boolean;
}

export const FREE_PLAN = "A private repository on the Free plan cannot require checks";

export async function openGitHub(github: GitHub, tokenName: string): Promise<GitHubRepository> {
  const { data } = await github.api.repos.get({ ...github.repo, request: { retries: 0 } }).catch((error) => {
    const fixes: Record<string, string> = {
      401: `Set ${tokenName} to a token that is valid.`,
      403: `Give the token in ${tokenName} access to the repository.`,
      404: `Check the remote origin, and that the token in ${tokenName} may see the repository.`,
    };
    const fix = fixes[`${statusOf(error)}`] ?? "Check the network and the remote origin, or set GITHUB_API_URL.";
    throw new Problem("usage", `${github.url} could not be read: ${reasonOf(error)}.`, fix);
  });
  if (data.archived) throw new Problem("usage", `${github.url} is archived.`, "Unarchive it in its settings.");
  const { push = false, admin = false } = data.permissions ?? {};
  return { ...github, defaultBranch: data.default_branch, mayWrite: push, isAdmin: admin, isPrivate: data.private };
}

export function addKey(url: string, settings: Settings): string {
  // Where the settings leave it open, either key makes its provider the default.
  const enough = KEYS.filter((key) => keysNeeded(settings, [key]).every((needed) => needed === key));
  return `Add the secret ${enough.join(" or ") || KEYS.join(" and the secret ")} at ${url}/settings/secrets/actions`;
}

export async function checkSecret(
  { api, repo, url }: GitHubRepository,
  root: string,
  settings = Settings.parse({}),
): Promise<Finding> {
  const passed = await keySecrets(root);
  const among = (secrets: { name: string }[]): string[] =>
    passed.filter((key) => secrets.some(({ name }) => name === key));
  if (passed.length === 0 || keysNeeded(settings, passed).length === 0)
    return notChecked("The step workflow gets its credentials in another way, which only a job can try.");
  const lacking = (keys: string[]): string[] => keysNeeded(settings, keys).filter((key) => !keys.includes(key));
  const used = (keys: string[]): string => keysNeeded(settings, keys).join(" and the secret ");
  const own = among(await api.paginate(api.actions.listRepoSecrets, { ...repo, per_page: 100 }));
  if (lacking(own).length === 0) return ok(`The repository has the secret ${used(own)}.`);
  const shared = await api.paginate(api.actions.listRepoOrganizationSecrets, { ...repo, per_page: 100 }).catch(
    // A person's repository has no organization.
    (error) => (statusOf(error) === 422 ? [] : Promise.reject(error)),
  );
  const all = [...own, ...among(shared)];
  return lacking(all).length === 0
    ? ok(`With those that the organization shares, the repository has the secret ${used(all)}.`)
    : failed(`The step workflow gets no secret ${lacking(all).join(" and no ")}.`, addKey(url, settings));
}

export const allowPulls = (url: string): string =>
  `Turn on "Allow GitHub Actions to create and approve pull requests" at ${url}/settings/actions`;

export async function checkPullPermission({ api, repo, url }: GitHubRepository): Promise<Finding> {
  const { data } = await api.actions.getGithubActionsDefaultWorkflowPermissionsRepository(repo);
  return data.can_approve_pull_request_reviews
    ? ok("Actions may open pull requests.")
    : failed("Actions may not open pull requests, so a run would end with a link to open one.", allowPulls(url));
}

/** Whether the default branch holds this very installation, with its workflows switched on. */
export async function checkDeployed(github: GitHubRepository, installed: Installed): Promise<Finding> {
  const { api, repo, url, defaultBranch } = github;
  const notThere = failed(
    `${defaultBranch} on GitHub does not hold what dg init wrote here.`,
    `Commit .github and bring it to ${defaultBranch}, or pull if ${defaultBranch} is ahead.`,
  );
  const record = await found(api.repos.getContent({ ...repo, path: RECORD_PATH, mediaType: { format: "raw" } }));
  if (normalised(`${record}`) !== formatRecord(installed)) return notThere;
  const policy = github.isAdmin ? (await api.actions.getGithubActionsPermissionsRepository(repo)).data : null;
  if (policy && !policy.enabled)
    return failed("Actions are turned off for the repository.", `Turn them on at ${url}/settings/actions`);
  if (policy?.allowed_actions === "local_only") {
    const fix = `Allow actions created by GitHub at ${url}/settings/actions`;
    return failed("The repository allows only its owner's actions, and the workflows use GitHub's.", fix);
  }
  for (const path of Object.keys(installed.originals)) {
    if (!path.startsWith(WORKFLOW_FOLDER)) continue;
    const name = posix.basename(path);
    const workflow = await found(api.actions.getWorkflow({ ...repo, workflow_id: name }));
    if (!workflow || workflow.state === "deleted") return notThere;
    // The schedule switches itself off while no run needs it, and all else works without the one that mends CI.
    if (workflow.state !== "active" && !/-(?:schedule|ci)\.yml$/.test(name))
      return failed(`The workflow ${name} is disabled.`, `Enable it at ${url}/actions/workflows/${name}`);
  }
  return ok(`Dev-Genius ${installed.version} is on ${defaultBranch}.`);
}

/** Whether a workflow that names no permissions may post results. Only an admin can tell. */
export async function tokensMayWrite({ api, repo, isAdmin }: GitHubRepository): Promise<boolean> {
  if (!isAdmin) return false;
  const { data } = await api.actions.getGithubActionsDefaultWorkflowPermissionsRepository(repo);
  return data.default_workflow_permissions === "write";
}

/** A status cannot stand in for the App's check runs, so with it the workflows' tokens do not matter. */
export async function checkRequired(github: GitHubRepository, hasApp = false): Promise<Finding> {
  const required = await requiredGates(github, github.defaultBranch).catch((error) =>
    isFreePlan(error) ? null : Promise.reject(error),
  );
  if (!required) {
    const fix = "The gates still show on each pull request. To enforce them, upgrade or make the repository public.";
    return notChecked(`${FREE_PLAN}.`, fix);
  }
  const missing = GATE_CONTEXTS.filter((gate) => !required.includes(gate));
  if (missing.length === 0 && !hasApp && (await tokensMayWrite(github)))
    return failed(
      "Workflows get a token that can write unless they say otherwise, so the code of a pull request can post the gates' results.",
      `Run dg init, or make the workflow permissions read-only at ${github.url}/settings/actions`,
    );
  if (missing.length === 0) return ok(`${github.defaultBranch} requires all nine gates.`);
  return failed(
    `${github.defaultBranch} does not require ${required.length > 0 ? missing.join(", ") : "the gates"}.`,
    `Run dg init with an admin's token, or mend the ruleset at ${github.url}/settings/rules`,
  );
}
