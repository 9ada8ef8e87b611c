import { join } from "node:path";
import { connectGitHub, type GitHubAccess, statusOf } from "../../github/client.ts";
import { offerButton } from "../../github/write/buttons.ts";
import { isIdle } from "../../pipeline/state.ts";
import { untilAccepted } from "../../workspace/git/new-token.ts";
import { Remote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Secrets } from "../../workspace/secrets.ts";
import type { GitHubHost } from "../github/host.ts";
import { githubHost } from "../github/open-host.ts";
import { showCheckRuns } from "./check-runs.ts";
import { dispatchPublishJob } from "./publish-job.ts";

interface Parts {
  access: GitHubAccess;
  appId: number;
  defaultBranch: string;
  jobId: string;
  scratch: string;
  gitEnv: Record<string, string>;
  secrets: Secrets;
  /** Has the repository swept soon. */
  arm(): void;
}

/** The Action's host, but for how gates are shown, what the safety net is, and what is left to a job's token. */
export async function openAppHost(parts: Parts): Promise<GitHubHost> {
  const { access, defaultBranch, secrets } = parts;
  const github = connectGitHub(access);
  github.api.hook.wrap("request", (request, options) =>
    untilAccepted(
      () => request(options),
      (error) => statusOf(error) === 401,
    ),
  );
  const repository = await Repository.create(join(parts.scratch, "store.git"), parts.gitEnv);
  const shared = githubHost({
    github,
    defaultBranch,
    secrets,
    publisher: "app",
    job: { id: parts.jobId },
    remote: Remote.overHttp(repository, `${github.url}.git`, access.token, { tokenIsNew: true }),
    showGates: (showing) => showCheckRuns(host, parts.appId, showing),
    app: {
      offerButton: (...offer) => offerButton(github, ...offer),
      dispatchPublishJob: (...request) => dispatchPublishJob(host, ...request),
    },
  });
  const host: GitHubHost = {
    ...shared,
    arm: async () => parts.arm(),
    async publish(eventLog) {
      const { state } = eventLog;
      if (state.publisher === "app") await shared.publish(eventLog);
      else if (isIdle(state) && !state.published)
        await dispatchPublishJob(host, eventLog, ({ published }) => published);
    },
  };
  return host;
}
