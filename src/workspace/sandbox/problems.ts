import { Problem } from "../../domain/errors/problem.ts";

const WITHOUT = "In a terminal, --no-sandbox runs the repository's code with no isolation.";

export function unsupportedSystem(platform: string): Problem {
  const message = `The sandbox needs Linux, and this is ${platform === "darwin" ? "macOS" : platform}.`;
  return new Problem("sandbox", message, `Use a Linux machine or runner. ${WITHOUT}`);
}

export function notInstalled(): Problem {
  const fix = `Install it, for example with: sudo apt-get install bubblewrap. ${WITHOUT}`;
  return new Problem("sandbox", "The sandbox needs bubblewrap (bwrap), which is not installed.", fix);
}

/** `output` is what bubblewrap printed. `appArmor` tells whether AppArmor restricts user namespaces. */
export function cannotStart(output: string, appArmor: boolean): Problem {
  const refused = /namespace|uid map|RTM_NEW|Operation not permitted|Permission denied/i.test(output);
  if (refused && appArmor) {
    const fix = "Run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0";
    return new Problem("sandbox", "AppArmor keeps bubblewrap from creating the sandbox.", fix, output);
  }
  const fix = refused
    ? "Allow unprivileged user namespaces (sysctl user.max_user_namespaces), or run outside a container that forbids them."
    : "Check sandbox.mounts and sandbox.ports in the settings against bubblewrap's message.";
  return new Problem("sandbox", "Bubblewrap could not create the sandbox.", `${fix} ${WITHOUT}`, output);
}

export function missingMount(path: string): Problem {
  const message = `sandbox.mounts lists ${path}, which does not exist on this machine.`;
  return new Problem("sandbox", message, "Create it before Dev-Genius runs, or remove it from the settings.");
}

export function linkedFolder(name: string): Problem {
  const message = `${name} is a symbolic link, which the sandbox cannot keep read-only.`;
  return new Problem("sandbox", message, `Make ${name} a real folder.`);
}

export function portInUse(port: number): Problem {
  const message = `Port ${port}, where the tests expect a service, is in use, and they must not reach what is there unasked.`;
  const fix = `Stop that server for now, or install bubblewrap on Linux. To let the tests use it, list ${port} in sandbox.ports.`;
  return new Problem("sandbox", message, fix);
}
