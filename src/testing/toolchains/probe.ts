import { execFile } from "node:child_process";
import type { Recipe, Toolchain } from "../../domain/outputs/recipe.ts";
import type { HostEnv } from "../../workspace/sandbox/environment.ts";
import { findToolchains } from "../../workspace/sandbox/toolchains.ts";
import { compareToolchains, mismatchLine, type OnMachine, toolchainsOf } from "./compare.ts";
import { KNOWN } from "./known.ts";

const SECONDS = 20;
/** Some would otherwise fetch another version of themselves, or report that they were asked. */
const OFFLINE = {
  COREPACK_ENABLE_NETWORK: "0",
  GOTOOLCHAIN: "local",
  RUSTUP_AUTO_INSTALL: "0",
  DOTNET_CLI_TELEMETRY_OPTOUT: "1",
};

/** Null if the program cannot be started. It runs outside the sandbox, and so where no repository's file can steer it. */
function ask([program, ...args]: [string, ...string[]], env: HostEnv): Promise<string | null> {
  return new Promise((resolve) => {
    execFile(program, args, { cwd: "/", env, timeout: SECONDS * 1000 }, (error, stdout, stderr) =>
      resolve(typeof error?.code === "string" ? null : error ? "" : stdout || stderr),
    );
  });
}

/** Asks each toolchain on PATH for its version. */
export async function probeToolchains(toolchains: Toolchain[], hostEnv: HostEnv): Promise<OnMachine> {
  const env = { ...findToolchains(hostEnv).env, HOME: hostEnv.HOME, ...OFFLINE };
  const answers = await Promise.all(
    toolchains.map(async ({ name }): Promise<[string, string][]> => {
      const probe = KNOWN.get(name)?.probe;
      const said = probe ? await ask(probe, env) : null;
      return said === null ? [] : [[name, /\d+(\.\d+)+|(?<=")\d+(?=")/.exec(said)?.[0] ?? ""]];
    }),
  );
  return new Map(answers.flat());
}

/** A sentence for each of the recipe's toolchains that this machine lacks, or has in another version. */
export async function mismatchesOn(recipe: Recipe, hostEnv: HostEnv): Promise<string[]> {
  const wanted = toolchainsOf(recipe);
  return compareToolchains(wanted, await probeToolchains(wanted, hostEnv)).map(mismatchLine);
}
