import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { HostEnv } from "../environment.ts";

/** Where one package manager of this machine fetches from. */
export interface Mirror {
  /** The file under HOME that gives set-up the same sources. The project's own settings come before it. */
  file: string;
  /** Those settings, and no others. */
  text: string;
  /** Set-up gets no credentials of the machine's, so it is not sent to a mirror that needs them. */
  needsSignIn?: boolean;
}

export interface Machine {
  env: HostEnv;
  home: string;
  ask(program: string, ...args: string[]): Promise<string>;
}

export type MirrorFinder = (machine: Machine) => Promise<Mirror>;

/** What tells the package managers where their settings are. */
const SETTINGS = /^(XDG_CONFIG_(HOME|DIRS)|npm_config_(userconfig|globalconfig|prefix)|PIP_CONFIG_FILE|GOENV)$/i;
const QUIET = { GOTOOLCHAIN: "local", npm_config_update_notifier: "false", npm_config_logs_max: "0" };
const CREDENTIAL_IN_URL = /:\/\/[^\s/"'<]*@|:\/\/[^\s"'<]*\?/;

export function pick(from: unknown, names: RegExp): Record<string, unknown> {
  return Object.fromEntries(Object.entries(from ?? {}).filter(([name]) => names.test(name)));
}

/**
 * Asks each package manager, outside any project, and reads the settings of those that cannot be asked. One that is
 * not installed or not set up has no mirror. Poetry takes its sources from the project alone.
 */
export async function machineMirrors(
  finders: MirrorFinder[],
  hostEnv: HostEnv,
  toolchainEnv: Record<string, string>,
): Promise<Mirror[]> {
  const home = hostEnv.HOME ?? "/nonexistent";
  const env = { ...(pick(hostEnv, SETTINGS) as HostEnv), ...toolchainEnv, ...QUIET, HOME: home };
  const ask: Machine["ask"] = async (program, ...args) =>
    (await promisify(execFile)(program, args, { env, cwd: "/", timeout: 60_000 })).stdout;
  const machine = { env: { ...hostEnv, ...toolchainEnv }, home, ask };
  const answers = await Promise.allSettled(finders.map((find) => find(machine)));
  return answers
    .flatMap((answer) => (answer.status === "fulfilled" && /https?:/.test(answer.value.text) ? answer.value : []))
    .map((mirror) => ({ ...mirror, needsSignIn: mirror.needsSignIn || CREDENTIAL_IN_URL.test(mirror.text) }));
}
