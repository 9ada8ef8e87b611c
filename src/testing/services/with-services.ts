import { mkdtemp } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { memoized } from "../../domain/memoized.ts";
import type { Service } from "../../domain/outputs/recipe.ts";
import type { Services } from "../../workspace/sandbox/ports.ts";
import type { Shell, ShellOptions, ShellResult } from "../../workspace/sandbox/shell.ts";
import { findEngine } from "./container.ts";
import { cannotStart, nameOf, type Prepared, prepare, type Surroundings } from "./prepare.ts";
import { type Running, ServiceFailure, start } from "./running.ts";

/** A command has no right to listen below this. */
const FIRST_OPEN_PORT = 1024;

/** Testbeds that share a shell share their set-ups, and so what those left in the services. */
const shellsOf = memoized((_: Shell) => new Map<string, Shell>());

/** Leaves out the ports that the settings give to a person's own servers, or that an earlier service has. */
function servicesToStart(services: Service[], { shell, onProgress }: Surroundings): Service[] {
  const taken = new Set(shell.machine?.ports);
  return services.flatMap((service) => {
    const free = service.ports.filter(({ host }) => !taken.has(host) && taken.add(host));
    for (const { host } of free.filter(({ host }) => host < FIRST_OPEN_PORT))
      onProgress?.(`The ${nameOf(service)} is not offered on port ${host}, which is below ${FIRST_OPEN_PORT}.`);
    const ports = free.filter(({ host }) => host >= FIRST_OPEN_PORT);
    return ports.length > 0 ? { ...service, ports } : [];
  });
}

async function prepareAll(services: Service[], o: Surroundings): Promise<Prepared[]> {
  const engine = o.shell.machine && (await findEngine(o.shell.machine));
  const prepared: Prepared[] = [];
  for (const service of services) prepared.push(await prepare(service, engine, o));
  return prepared;
}

async function forward(inside: Socket, running: Promise<Running>, port: number): Promise<void> {
  const stream = await running.then(({ open }) => open(port)).catch(() => null);
  if (!stream) return void inside.destroy();
  // The relay takes many resets for an attack, so a connection is always ended.
  const end = (): void => void stream.unpipe(inside).end().resume();
  if (inside.destroyed) return end();
  inside.on("close", end).pipe(stream).pipe(inside);
  stream.on("close", () => inside.end());
}

/** Starts each service for one command, from its data as set-up left it, and ends it with the command. */
class ServedShell implements Shell {
  private prepared?: Promise<Prepared[]>;
  /** By the checkout that was set up, the folder with each service's data. */
  private readonly states = new Map<string, Map<Service, string>>();
  /** For the copies of a checkout. */
  private latest = new Map<Service, string>();

  constructor(
    private readonly services: Service[],
    private readonly o: Surroundings,
    readonly beneath = o.shell,
    readonly sandboxed = o.shell.sandboxed,
    readonly machine = o.shell.machine,
  ) {}

  async run(command: string, options: ShellOptions): Promise<ShellResult> {
    this.prepared ??= prepareAll(this.services, this.o);
    const prepared = await this.prepared;
    const isSetUp = Array.isArray(options.network);
    const state = this.states.get(options.root) ?? (isSetUp ? new Map<Service, string>() : this.latest);
    if (isSetUp) this.states.set(options.root, state);

    const started = new Map<Service, Promise<Running>>();
    const launch = async ({ service, launcher, template }: Prepared): Promise<Running> => {
      const into = isSetUp ? await mkdtemp(join(this.o.scratch, "service-")) : undefined;
      const data = { from: state.get(service) ?? template, into, seconds: options.seconds };
      const { open, stop } = await start(service, launcher, data, this.machine?.signal);
      const keep = (): void => {
        if (into) this.latest = state.set(service, into);
      };
      return { open, stop: () => stop().then(keep) };
    };
    function ensure(one: Prepared): Promise<Running> {
      const running = started.get(one.service) ?? launch(one);
      started.set(one.service, running);
      return running;
    }
    const services: Services = new Map(
      prepared.flatMap((one) =>
        one.service.ports.map(({ host, container }) => [
          host,
          (inside) => void forward(inside, ensure(one), container),
        ]),
      ),
    );

    let result: ShellResult;
    let faults: string[];
    try {
      if (!isSetUp && !options.servicesOnDemand)
        await Promise.all(prepared.map((one) => ensure(one).catch((error) => refuse(one.service, error))));
      result = await this.beneath.run(command, { ...options, services });
    } finally {
      faults = await Promise.all([...started].map(([service, running]) => stop(service, running)));
    }
    return { ...result, output: result.output + faults.join("") };
  }
}

function refuse(service: Service, error: unknown): never {
  throw error instanceof ServiceFailure ? cannotStart(service, error.message) : error;
}

/** Returns what the command's output should say about it, if anything. */
async function stop(service: Service, running: Promise<Running>): Promise<string> {
  try {
    await (await running).stop();
    return "";
  } catch (error) {
    return `\nThe ${nameOf(service)} failed:\n${(error as Error).message}\n`;
  }
}

/** A shell whose commands find the services on loopback. Nothing runs between commands. */
export function withServices(services: Service[], o: Surroundings): Shell {
  const [shells, key] = [shellsOf(o.shell), JSON.stringify(services)];
  if (!shells.has(key)) {
    const wanted = servicesToStart(services, o);
    shells.set(key, wanted.length > 0 ? new ServedShell(wanted, o) : o.shell);
  }
  return shells.get(key) as Shell;
}
