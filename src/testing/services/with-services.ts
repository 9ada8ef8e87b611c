import { mkdtemp } from "node:fs/promises";
import type { Socket } from "node:net";
import { join } from "node:path";
import { memoized } from "../../domain/memoized.ts";
import type { Recipe, Service } from "../../domain/outputs/recipe.ts";
import type { Services } from "../../workspace/sandbox/ports.ts";
import type { Shell, ShellOptions, ShellResult } from "../../workspace/sandbox/shell.ts";
import { findEngine } from "./container.ts";
import { cannotStart, nameOf, type Prepared, prepare, type Surroundings } from "./prepare.ts";
import { type Running, ServiceFailure, start } from "./running.ts";

/** A command has no right to listen below this. */
const FIRST_OPEN_PORT = 1024;

/** For each service, the folder with its data as one set-up left it. */
type State = Map<string, string>;

/** By the services' description. A copy of a shell has the same `run`. */
const preparedIn = memoized((_: Shell["run"]) => new Map<string, Promise<Prepared[]>>());
/** By the checkout that was set up. */
const statesOf = memoized((_: object) => new Map<string, State>());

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
  const engine = services.length > 0 && o.shell.machine ? await findEngine(o.shell.machine) : undefined;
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

/** Starts each service for the one command, from its data in `state`, and ends it with the command. */
async function runServed(
  command: string,
  options: ShellOptions,
  prepared: Prepared[],
  state: State,
  { shell, scratch }: Surroundings,
): Promise<ShellResult> {
  const isSetUp = Array.isArray(options.network);
  const started = new Map<Service, Promise<Running>>();
  async function launch({ service, launcher, template }: Prepared): Promise<Running> {
    const key = JSON.stringify([service, launcher.how]);
    const into = isSetUp ? await mkdtemp(join(scratch, "service-")) : undefined;
    const data = { from: state.get(key) ?? template, into, seconds: options.seconds };
    const { open, stop } = await start(service, launcher, data, shell.machine?.signal);
    return { open, stop: () => stop().then(() => void (into && state.set(key, into))) };
  }
  function ensure(one: Prepared): Promise<Running> {
    const running = started.get(one.service) ?? launch(one);
    started.set(one.service, running);
    return running;
  }
  const services: Services = new Map();
  for (const one of prepared)
    for (const { host, container } of one.service.ports)
      services.set(host, (inside) => void forward(inside, ensure(one), container));

  let result: ShellResult;
  let faults: string[];
  try {
    if (!isSetUp && !options.servicesOnDemand)
      await Promise.all(prepared.map((one) => ensure(one).catch((error) => refuse(one.service, error))));
    result = await shell.run(command, { ...options, services });
  } finally {
    faults = await Promise.all([...started].map(([service, running]) => stop(service, running)));
  }
  return { ...result, output: result.output + faults.join("") };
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

/**
 * A shell whose commands find the recipe's services on loopback. Nothing runs between commands. Shells that are given
 * the same `installs` share their set-ups, and so what those left in the services.
 */
export function withServices(
  { services, servicePorts = [] }: Pick<Recipe, "services" | "servicePorts">,
  o: Surroundings & { installs?: object },
): Shell {
  const { shell } = o;
  const wanted = servicesToStart(services, o);
  const answered = [...wanted.flatMap(({ ports }) => ports.map(({ host }) => host)), ...(shell.machine?.ports ?? [])];
  const closedPorts = servicePorts.filter((port) => port >= FIRST_OPEN_PORT && !answered.includes(port));
  if (wanted.length + closedPorts.length === 0) return shell;

  const [known, key, states] = [preparedIn(shell.run), JSON.stringify(wanted), statesOf(o.installs ?? {})];
  function ready(): Promise<Prepared[]> {
    const prepared = known.get(key) ?? prepareAll(wanted, o);
    known.set(key, prepared);
    return prepared;
  }
  /** A working copy has the state of the checkout that it was copied from. */
  function stateFor({ root, network }: ShellOptions): State {
    if (network && !states.has(root)) states.set(root, new Map());
    return states.get(root) ?? [...states.values()].findLast(({ size }) => size > 0) ?? new Map();
  }
  return {
    ...shell,
    beneath: shell,
    ready: wanted.length > 0 ? ready : undefined,
    run: async (command, options) =>
      runServed(command, { ...options, closedPorts }, await ready(), stateFor(options), o),
  };
}
