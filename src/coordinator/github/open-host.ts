import { unlessProblem } from "../../domain/errors/problem.ts";
import { type GateWriter, statusWriter } from "../../github/checks/statuses.ts";
import { isTransient } from "../../github/client.ts";
import { Authority } from "../../github/read/commands/authority.ts";
import { settingsReader } from "../../github/read/settings-file.ts";
import { activeStepTitles, dispatchJob, jobEnded, jobTitle, STEP_WORKFLOW } from "../../github/write/jobs.ts";
import { type AppParts, Publisher } from "../../github/write/publisher.ts";
import { setSchedule } from "../../github/write/schedule.ts";
import type { EventLog } from "../../pipeline/event-log.ts";
import { changesCode, stepOf } from "../../pipeline/flows/flows.ts";
import { isIdle, owesDeployment, type State, type Unit } from "../../pipeline/state.ts";
import { fetchTeamFiles } from "../../workspace/git/team-files.ts";
import { Signer } from "../run/signing.ts";
import { advanceDeployment } from "./deploy.ts";
import type { GitHubHost } from "./host.ts";
import { followRename, followRetargets, observe } from "./observe.ts";
import { checkHead } from "./required-checks.ts";

type Parts = Pick<GitHubHost, "github" | "publisher" | "job" | "remote" | "secrets"> &
  Partial<Pick<GitHubHost, "showGates">> & { defaultBranch: string; app?: Omit<AppParts, "mayStartCi"> };

/** The host for runs that live on GitHub. */
export function githubHost(parts: Parts): GitHubHost {
  const { github, remote, secrets, job, app, showGates = statusWriter(github) } = parts;
  const defaultBranch = async (): Promise<string> =>
    (await remote.headAsSeen(parts.defaultBranch))
      ? parts.defaultBranch
      : (await github.api.repos.get(github.repo)).data.default_branch;
  const ended = async (id: string): Promise<boolean> => id !== job.id && jobEnded(github, id);
  const settings = once(async () =>
    (await import("../../settings/parse.ts")).loadSettings(await settingsReader(github)),
  );
  // Broken settings allow nothing, and must not keep a stop from being shown.
  const mayStartCi = async (): Promise<boolean> => (await unlessProblem(settings()))?.app.startCi ?? false;
  const hasGivenUp = async (writer: string): Promise<boolean> => writer === job.id || ended(writer);
  // A run that lets go of a commit without a verdict leaves it to be answered for as anybody's.
  const showRun: GateWriter = async (showing) => {
    const run = showing?.run;
    const takenOver = run?.end?.outcome === "taken-over" && changesCode(run.flow);
    if (!takenOver) await showGates(showing);
    if (run?.end && (takenOver || !(changesCode(run.flow) || run.ready))) await checkHead(host, run.head);
  };
  const publisher = new Publisher(github, secrets, showRun, hasGivenUp, app && { ...app, mayStartCi });
  const publish = async (eventLog: EventLog): Promise<void> => {
    const { state } = eventLog;
    // A job's push starts no workflow unasked, so the new head would have no results at all.
    const hasPushed = state.adopted?.branch && state.head !== state.adopted.head && !state.held;
    if (hasPushed && isIdle(state) && !state.published) await checkHead(host, state.head);
    await publisher.publish(eventLog);
    if (!owesDeployment(eventLog.state)) return;
    // A job that the App sent for one of the Action's runs has not armed the schedule, which must wait for the end.
    if (!app && !eventLog.state.deployment) await host.arm();
    await advanceDeployment(host, eventLog);
    await publisher.announceDeployment(eventLog);
  };
  // A request that is refused may be the first news that the issue is gone.
  const publishWherever = (eventLog: EventLog): Promise<void> =>
    publish(eventLog).catch(async (error) => {
      if (isTransient(error) || eventLog.state.issueGone) throw error;
      await observe(host, eventLog);
      if (!eventLog.state.issueGone) throw error;
      await publish(eventLog);
    });
  const host: GitHubHost = {
    ...parts,
    authority: new Authority(github),
    defaultBranch,
    signer: new Signer(github, remote),
    showGates,
    settings,
    defaultHead: async () => remote.headAsSeen(await defaultBranch()),
    teamFiles: once(async () => fetchTeamFiles(remote, await defaultBranch())),
    arm: once(() => setSchedule(github, true)),
    dispatch: async (state, unit) =>
      dispatchJob(github, parts.defaultBranch, {
        run: state.run,
        step: `${unit.live?.id}`,
        title: jobTitle(state, unit),
        ...((await savesSetUp(host, state, unit)) && { cache: "write" }),
      }),
    async publish(eventLog) {
      const { ready, wait, end } = eventLog.state;
      // The pull request, its gates and a deployment all go by the base.
      if (ready || wait?.kind === "gaps" || end?.outcome === "merged") await followRename(host, eventLog);
      if (ready && !eventLog.state.published && changesCode(eventLog.state.flow)) await followRetargets(host, eventLog);
      if (app || eventLog.state.publisher !== "app") await publishWherever(eventLog);
      else if (!(await mayStartCi())) await publisher.proposeForApp(eventLog);
    },
    async showProgress(eventLog) {
      if (eventLog.state.publisher !== "app") await publisher.showProgress(eventLog);
    },
    mayPushWork: app && mayStartCi,
    jobEnded: ended,
    tallyOf: async (...attempt) => (await import("../../github/read/job-tally.ts")).tallyOfJob(github, ...attempt),
    isQueued: async (state, unit) => (await activeStepTitles(github)).has(jobTitle(state, unit)),
  };
  return host;
}

/** Only gate 0's job may write the cache, and not on a person's pull request, whose other steps share that job. */
async function savesSetUp(host: GitHubHost, state: State, unit: Unit): Promise<boolean> {
  const head = stepOf(state, unit).gate === "0-codebase" && !state.adopted && !state.scan && (await host.defaultHead());
  if (!head) return false;
  const path = `.github/workflows/${STEP_WORKFLOW}`;
  const text = await (await host.remote.fetchPaths(head, [path])).read(head, path);
  return (await import("../../github/read/saving-job.ts")).savingJobIn(text ?? "") === "fit";
}

function once<T>(make: () => Promise<T>): () => Promise<T> {
  let made: Promise<T> | undefined;
  return () => (made ??= make());
}
