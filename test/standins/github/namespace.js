import { execa } from "execa";
import { PATH } from "./job.js";

/** Takes the result of `os.networkInterfaces()`. */
export function assertLoopbackOnly(interfaces) {
  const others = Object.keys(interfaces).filter((name) => interfaces[name].some((address) => !address.internal));
  if (!others.length) return;
  throw new Error(
    `This may run only where loopback is the one interface, but found ${others.join(", ")}. Use runInLoopbackNamespace.`,
  );
}

/**
 * Runs a Node script, with a clean environment, in a new network namespace that has only loopback. Servers outside
 * are out of its reach, so the script starts its own. Resolves to `{stdout, stderr}`; rejects if the script fails.
 */
export async function runInLoopbackNamespace(scriptPath, args = []) {
  // A plain user may make a network namespace only as the root of a user namespace.
  const asRoot = process.getuid() === 0 ? [] : ["--user", "--map-root-user"];
  const enter = 'PATH="$PATH:/usr/sbin:/sbin" ip link set lo up && exec "$@"';
  const command = [...asRoot, "--net", "sh", "-c", enter, "sh", process.execPath, scriptPath, ...args];
  const { stdout, stderr } = await execa("unshare", command, { env: { PATH }, extendEnv: false, stdin: "ignore" });
  return { stdout, stderr };
}
