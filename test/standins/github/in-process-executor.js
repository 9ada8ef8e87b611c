import { mkdir } from "node:fs/promises";
import { join } from "node:path";
import { actionVariables, inJobFolder, isWanted, killable, PATH } from "./job.js";

/**
 * Like `nodeExecutor`, but gives a job's local actions to `perform`, in this process, and sets nothing up. `manifest`
 * is the parsed action.yml. A killed job loses its token at once, so nothing that it does afterwards takes effect.
 */
export function inProcessExecutor(perform, manifest, { env = {}, ...settings } = {}) {
  return killable((job, killed) =>
    inJobFolder(job, async (dir) => {
      killed.addEventListener("abort", job.revoke);
      const home = join(dir, "home");
      await mkdir(home);
      const { event, event_name, ref, run_id, api_url, server_url, repository } = job.github;
      const [owner, repo] = repository.split("/");
      let log = "";
      const steps = {};
      for (const step of job.definition.steps) {
        if (!step.uses?.startsWith("./") || step.with?.toolchains || !isWanted(step, steps)) continue;
        const variables = actionVariables(job, step, manifest, { ...settings, steps });
        const outputs = {};
        const failure = await perform({
          input: (name) => (variables[`INPUT_${name.toUpperCase()}`] ?? "").trim(),
          context: {
            eventName: event_name,
            payload: JSON.parse(JSON.stringify(event)),
            ref,
            runId: Number(run_id),
            apiUrl: api_url,
            serverUrl: server_url,
            repo: { owner, repo },
          },
          env: {
            PATH,
            HOME: home,
            RUNNER_TEMP: dir,
            LANG: "C.UTF-8",
            CI: "true",
            GITHUB_JOB: job.id,
            ...job.runtime,
            ...env,
            ...variables,
          },
          print(line) {
            log += `${line}\n`;
          },
          output: (name, value) => Object.assign(outputs, { [name]: value }),
          catchCancellation: () => killed,
        });
        if (killed.aborted) return { conclusion: "cancelled", log };
        if (failure !== undefined) return { conclusion: "failure", log: `${log}::error::${failure}\n` };
        if (step.id) steps[step.id] = { outputs };
      }
      return { conclusion: "success", log };
    }),
  );
}
