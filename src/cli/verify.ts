import { realpath } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import { credentialVariables } from "../agent/client.ts";
import { asProblem, Problem } from "../domain/errors/problem.ts";
import type { Proof } from "../domain/outputs/proof.ts";
import { holds, proofLines } from "../report/sections/proof.ts";
import { loadSettings } from "../settings/parse.ts";
import type { Settings } from "../settings/schema.ts";
import { cloneOf } from "../workspace/git/clone/clone.ts";
import { openPlainShell, openSandbox } from "../workspace/sandbox/sandbox.ts";
import type { Secrets } from "../workspace/secrets.ts";
import { EXIT } from "./exit.ts";
import { interruptibly } from "./interruptibly.ts";
import type { Terminal } from "./terminal.ts";
import { UserRepository } from "./user-repository.ts";

interface Options {
  base: string;
  head?: string;
  kind: "change" | "refactor";
  json?: boolean;
  timeout?: number;
}

/** Dev-Genius's own secrets, and what would point git, or a runner that started this one, back at the checkout. */
const WITHHELD =
  /^(DEV_GENIUS_\w+|(GH|GITHUB)(_ENTERPRISE)?_TOKEN|GIT_(DIR|WORK_TREE|INDEX_FILE|PREFIX|COMMON_DIR)|VITEST\w*|JEST_WORKER_ID|(OLD)?PWD|INIT_CWD|FORCE_COLOR|UV_PROJECT_ENVIRONMENT|npm_(config_(local_)?prefix|package_\w+))$/;

function seconds(text: string): number {
  if (!(Number(text) > 0 && Number(text) <= 86_400))
    throw new InvalidArgumentError("It must be a number of seconds, from 1 to 86400.");
  return Number(text);
}

async function commitOf(user: UserRepository, ref: string, flag: string): Promise<string> {
  const { ok, out } = await user.git("rev-parse", "--verify", "--quiet", "--end-of-options", `${ref}^{commit}`);
  if (ok) return out;
  const isShallow = (await user.git("rev-parse", "--is-shallow-repository")).out === "true";
  const fetch = isShallow
    ? "This clone is shallow: run git fetch --unshallow, and fetch that branch"
    : "Check the spelling, or fetch it";
  throw new Problem(
    "usage",
    `${flag} ${ref} names no commit in this repository.`,
    `${fetch}. A remote's branch is written origin/<name>.`,
  );
}

async function mergeBase(user: UserRepository, base: string, head: string): Promise<string> {
  const { ok, out } = await user.git("merge-base", base, head);
  if (ok) return out;
  if ((await user.git("rev-parse", "--is-shallow-repository")).out === "true") {
    const fix = "Run git fetch --unshallow. With actions/checkout, set fetch-depth: 0.";
    throw new Problem("usage", "This clone is shallow, and does not reach the merge base of the two commits.", fix);
  }
  throw new Problem(
    "usage",
    "The two commits have no merge base.",
    "Give --base the branch that the change started from.",
  );
}

function withTimeout(settings: Settings, timeout: number | undefined): Settings {
  if (!timeout) return settings;
  return {
    ...settings,
    limits: { ...settings.limits, commandMinutes: timeout / 60 },
    proof: { ...settings.proof, quietSeconds: timeout },
  };
}

async function judge(options: Options, scratch: string, terminal: Terminal, signal: AbortSignal): Promise<Proof> {
  const user = await UserRepository.find(process.cwd());
  const [target, head] = [
    await commitOf(user, options.base, "--base"),
    await commitOf(user, options.head ?? "HEAD", "--head"),
  ];
  const base = await mergeBase(user, target, head);
  if (!options.json && !options.head && (await user.hasUncommittedWork()))
    terminal.warn("Uncommitted changes are not judged.");

  for (const commit of [target, base, head]) await user.complete(commit);
  const repository = await user.privateView(scratch);
  const settings = withTimeout(await loadSettings((path) => repository.read(target, path)), options.timeout);
  const credentials = credentialVariables(process.env.DEV_GENIUS_MODEL_PLATFORM, ...Object.values(settings.providers));
  const own = Object.entries(process.env).flatMap(([name, value]) =>
    value === undefined || WITHHELD.test(name) || credentials.includes(name) ? [] : [[name, value]],
  );
  const env = { ...Object.fromEntries(own), ...settings.sandbox.env };
  const onProgress = process.stderr.isTTY && !options.json ? (text: string) => terminal.warn(`… ${text}`) : undefined;
  const { verify } = await import("../proof/verify.ts");
  return verify({
    repository,
    scratch,
    settings,
    kind: options.kind,
    isRoot: process.getuid?.() === 0,
    base: await repository.treeOf(base),
    head: await repository.treeOf(head),
    from: { sha: base },
    checkout: await realpath(user.root),
    baseCache: join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "dev-genius/base-runs"),
    registryToken: process.env.DEV_GENIUS_REGISTRY_TOKEN || undefined,
    openShell: () =>
      openPlainShell({
        home: scratch,
        hostEnv: process.env,
        env: { HOME: homedir(), ...env },
        ports: settings.sandbox.ports,
        mounts: [],
        signal,
      }),
    openSandbox: () => openSandbox({ ...settings.sandbox, home: join(scratch, "home"), hostEnv: process.env, signal }),
    onProgress,
  }).finally(() => {
    for (const text of (!onProgress && cloneOf(repository, { sha: base })?.missing) || []) terminal.warn(text);
  });
}

export function addVerify(program: Command, terminal: Terminal, secrets: Secrets): void {
  const printJson = (value: unknown): void =>
    void process.stdout.write(`${JSON.stringify(secrets.redactAll(value), null, 2)}\n`);
  program
    .command("verify")
    .description("Judge whether a change's tests prove it. Needs no key, no GitHub and no settings")
    .requiredOption("--base <ref>", "the branch that the change is for; it is compared from the merge base")
    .option("--head <ref>", "the change (default: HEAD)")
    .addOption(
      new Option("--kind <kind>", "a refactor owes no failing test").choices(["change", "refactor"]).default("change"),
    )
    .option("--json", "print only JSON")
    .option("--timeout <seconds>", "the limit for one run of the tests", seconds)
    .action(async (options: Options) => {
      const interruption = new Problem("usage", "Interrupted.", "Run it again for a verdict.");
      try {
        const proof = await interruptibly((scratch, signal) => judge(options, scratch, terminal, signal), interruption);
        if (options.json) printJson(proof);
        else terminal.print(...proofLines(proof));
        process.exitCode = holds(proof) ? EXIT.done : EXIT.needsYou;
      } catch (error) {
        const { message, fix, detail } = asProblem(error);
        if (options.json) printJson({ error: { message, fix, detail } });
        throw error;
      }
    });
}
