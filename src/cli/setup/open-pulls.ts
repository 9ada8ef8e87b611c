import { join } from "node:path";
import { checkOpenPulls } from "../../coordinator/github/required-checks.ts";
import { statusWriter } from "../../github/checks/statuses.ts";
import { settingsReader } from "../../github/read/settings-file.ts";
import type { GitHubRepository } from "../../install/github/repository.ts";
import { loadSettings } from "../../settings/parse.ts";
import { Remote } from "../../workspace/git/remote.ts";
import { Repository } from "../../workspace/git/repository.ts";
import type { Session } from "./session.ts";

/** Gives the pull requests that are open the results that their next push would. Returns how many are open. */
export async function answerOpenPulls(session: Session, github: GitHubRepository): Promise<number> {
  const store = await Repository.create(join(session.scratch, "boards.git"), session.repository.env);
  const settings = await loadSettings(await settingsReader(github));
  return checkOpenPulls({
    github,
    defaultBranch: async () => github.defaultBranch,
    publisher: "action",
    remote: Remote.overHttp(store, `${github.url}.git`, `${session.origin?.token}`),
    settings: async () => settings,
    showGates: statusWriter(github),
  });
}
