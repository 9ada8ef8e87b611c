import { readFileSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { networkInterfaces } from "node:os";
import { basename, join } from "node:path";
import { execa } from "execa";
import { CHECKOUT_ACTION, inJobFolder, isCheckout, PATH, secretsOf, variablesOf } from "./job.js";
import { assertLoopbackOnly } from "./namespace.js";

const SETUP_ACTION = join(import.meta.dirname, "setup");
const KNOWN = readFileSync(join(import.meta.dirname, "../../../src/testing/toolchains/known.ts"), "utf8");
const SETUPS = KNOWN.match(/[\w/-]+@[\da-f]{40}/g);
const OFFLINE = [
  ["--platform", "ubuntu-24.04=-self-hosted"],
  ["--platform", "ubuntu-slim=-self-hosted"],
  ["--action-offline-mode", "--pull=false", "--no-cache-server"],
  ["--container-daemon-socket", "-"],
  ["--cache-server-addr", "127.0.0.1"],
  ["--artifact-server-addr", "127.0.0.1"],
].flat();

const flags = (flag, values) => Object.entries(values).flatMap((pair) => [flag, pair.join("=")]);

/** Runs every step of a job under act, on this machine. Use it from a script given to `runInLoopbackNamespace`. */
export function actExecutor({ secrets = {}, vars = {} } = {}) {
  // On every start act opens a socket towards a public address, to learn its own.
  assertLoopbackOnly(networkInterfaces());

  return (job) =>
    inJobFolder(job, async (dir, eventPath) => {
      const workflow = join(dir, basename(job.run.path));
      // act rejects a file that has this key.
      await writeFile(workflow, job.run.workflow.source.replace(/^ *cache-mode:.*$/gm, ""));
      const checkouts = job.definition.steps.filter(isCheckout).map((step) => [step.uses, CHECKOUT_ACTION]);
      const setups = SETUPS.map((uses) => [uses, SETUP_ACTION]);
      const args = [
        [job.run.event, "--json", "--no-skip-checkout", ...OFFLINE],
        ["--eventpath", eventPath, "--workflows", workflow, "--job", job.id, "--actor", job.github.actor],
        flags("--local-repository", Object.fromEntries([...checkouts, ...setups])),
        flags("--secret", secretsOf(job, secrets)),
        flags("--var", vars),
        flags("--env", { ...variablesOf(job.github), SHA_REF: job.github.sha }),
      ];
      const env = { PATH, HOME: dir, ACT_DISABLE_VERSION_CHECK: "1", DOCKER_HOST: `unix://${dir}/none.sock` };
      const options = { cwd: dir, env, extendEnv: false, stdin: "ignore", all: true, reject: false };
      const result = await execa("act", args.flat(), options);

      const lines = (result.all ?? "").split("\n");
      const entries = lines.map((line) => (line.startsWith("{") ? JSON.parse(line) : { msg: line }));
      const log = entries.map(({ msg, raw }) => `${(raw ?? msg).trimEnd()}\n`).join("");
      // act exits with 0 when it skips a job, as it does for a runner label that it does not know.
      const conclusion = entries.findLast((entry) => entry.jobResult)?.jobResult;
      if (conclusion === "success" || conclusion === "failure") return { conclusion, log };
      throw new Error(`act did not run the job ${job.id} (${result.code ?? `exit ${result.exitCode}`}):\n${log}`);
    });
}
