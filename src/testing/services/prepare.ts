import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { Service } from "../../domain/outputs/recipe.ts";
import { SETTINGS_PATH } from "../../settings/schema.ts";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import { describeSource } from "../recipe/describe.ts";
import { containerOf, type Engine } from "./container.ts";
import { installedServer } from "./installed.ts";
import type { Launcher } from "./launcher.ts";
import { ServiceFailure, start } from "./running.ts";
import { serverFor } from "./servers/index.ts";
import { parseImage } from "./servers/server.ts";

export interface Prepared {
  service: Service;
  launcher: Launcher;
  /** Holds its data as the image's variables ask for it. */
  template: string;
}

export interface Surroundings {
  shell: Shell;
  scratch: string;
  onProgress?: (text: string) => void;
}

export function nameOf({ name, image, source }: Service): string {
  return `service ${name} (${image}, from ${describeSource(source)})`;
}

/** `said` is what went wrong, if anything was there to be tried. */
export function cannotStart(service: Service, said?: string): Problem {
  const server = serverFor(service.image);
  const lacking = `no container engine answers${server ? `, and ${server.name} is not installed` : ""}`;
  const packages = server?.packages(parseImage(service.image)).join(" ");
  const install = `Install and start Docker or Podman${packages ? `, or install the server: apt-get install ${packages}` : ""}.`;
  const own = `To use a server of your own, list ${service.ports.map(({ host }) => host).join(" and ")} in sandbox.ports in ${SETTINGS_PATH}.`;
  const message = `The ${nameOf(service)} ${said ? "did not start" : `cannot be started: ${lacking}`}.`;
  return new Problem("sandbox", message, `${install} ${own}`, said);
}

/** Finds a way to run the service, in a container if it can, and has it make its data. */
export async function prepare(service: Service, engine: Engine | undefined, o: Surroundings): Promise<Prepared> {
  const { shell, scratch, onProgress } = o;
  const [server, signal] = [serverFor(service.image), shell.machine?.signal];
  const faults: string[] = [];
  const ways = [
    async () => engine && containerOf(engine, service).catch((error) => void faults.push(error.message)),
    async () => server && installedServer(shell, service, server),
  ];
  for (const way of ways) {
    const launcher = await way();
    signal?.throwIfAborted();
    if (!launcher) continue;
    onProgress?.(`Starting the service ${service.name} (${service.image}) ${launcher.how}`);
    const template = await mkdtemp(join(scratch, "service-"));
    try {
      await (await start(service, launcher, { into: template, seconds: 0 }, signal)).stop();
      return { service, launcher, template };
    } catch (error) {
      if (!(error instanceof ServiceFailure)) throw error;
      faults.push(error.message);
    }
  }
  throw cannotStart(service, faults.join("\n\n") || undefined);
}
