import { execFile, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join, posix } from "node:path";
import { promisify } from "node:util";
import type { Service } from "../../domain/outputs/recipe.ts";
import { limitsFrom } from "../../workspace/sandbox/limits.ts";
import { Output } from "../../workspace/sandbox/output.ts";
import type { Machine } from "../../workspace/sandbox/shell.ts";
import { quote } from "../script.ts";
import type { Launch, Launcher } from "./launcher.ts";
import { RELAY } from "./relay.ts";

const ENGINES = ["docker", "podman"];
const RELAY_IMAGE = "docker.io/library/node:22-alpine";
/** What the client needs to find its engine and its helpers. None of it reaches a container. */
const CLIENT = /^(PATH|HOME|USER|TMPDIR|SSH_AUTH_SOCK|(DOCKER|CONTAINERS?|XDG|DBUS)_\w+|(https?|no)_proxy)$/i;
const IMAGE = /^\w[\w./:@-]*$/;
/** Images trust 127.0.0.1 more than the address that CI's connections come from. */
const FROM_OUTSIDE = '{"localAddress":"127.0.0.2"}';

export interface Engine {
  program: string;
  machine: Machine;
}

function clientEnv({ hostEnv }: Machine): Record<string, string | undefined> {
  return Object.fromEntries(Object.entries(hostEnv).filter(([name]) => CLIENT.test(name)));
}

async function ask({ program, machine }: Engine, args: string[], seconds = 10): Promise<string> {
  const options = { env: clientEnv(machine), timeout: seconds * 1000, signal: machine.signal };
  return (await promisify(execFile)(program, args, options)).stdout;
}

/** The first whose client is installed and is answered. */
export async function findEngine(machine: Machine): Promise<Engine | undefined> {
  for (const program of machine.hostEnv.PATH ? ENGINES : [])
    if (await ask({ program, machine }, ["info"]).then(Boolean, () => false)) return { program, machine };
  return undefined;
}

/** Podman does not take Docker Hub for granted. */
function qualified(image: string): string {
  if (!image.includes("/")) return `docker.io/library/${image}`;
  return /^([^/]*[.:][^/]*|localhost)\//.test(image) ? image : `docker.io/${image}`;
}

/** Pulls it if need be. Returns the folders that it keeps its data in. */
async function volumesOf(engine: Engine, image: string): Promise<string[]> {
  const inspect = (): Promise<string> => ask(engine, ["image", "inspect", image]);
  const text = await inspect().catch(() => ask(engine, ["pull", "--quiet", image], 600).then(inspect));
  return Object.keys(JSON.parse(text)[0].Config.Volumes ?? {});
}

function scriptFor({ program, machine }: Engine, service: Service, volumes: string[], { from, into }: Launch): string {
  const engine = (...args: string[]): string => [program, ...args].map(quote).join(" ");
  const name = `dev-genius-${randomUUID()}`;
  const { memoryMegabytes, processes } = limitsFrom(machine);
  const confined = ["--security-opt=no-new-privileges", `--memory=${memoryMegabytes}m`, `--pids-limit=${processes}`];
  const variables = Object.entries(service.env).map(([key, value]) => `--env=${key}=${value}`);
  const own = [`--name=${name}`, "--network=none", "--hostname=localhost", ...confined, ...variables];
  const beside = [`--name=${name}-relay`, `--network=container:${name}`, "--log-driver=none", "--cap-drop=ALL"];
  const archive = (folder: string, index: number): string => quote(join(folder, `${index}.tar`));
  return [
    // The output has no reader once Dev-Genius has died, and the containers must still go.
    "set -e; trap '' PIPE; exec 3<&0 4>&1 </dev/null >/dev/null",
    `clear_up() { ${engine("rm", "--force", `${name}-relay`)} || true; ${engine("rm", "--force", "--volumes", name)}; }`,
    "trap 'clear_up 2>/dev/null' EXIT",
    engine("create", ...own, qualified(service.image)),
    ...volumes.map((path, index) =>
      from ? `${engine("cp", "--archive", "-", `${name}:${posix.dirname(path)}`)} < ${archive(from, index)}` : "",
    ),
    engine("start", name),
    `{ ${engine("run", "--rm", "--interactive", ...beside, RELAY_IMAGE, "node", "-e", RELAY, FROM_OUTSIDE)} <&3 >&4 || true`,
    `  ${into ? engine("stop", "-t", "60", name) : engine("kill", name)} 2>/dev/null; } &`,
    engine("wait", name),
    `${engine("logs", "--tail=30", name)} >&2 || true`,
    ...volumes.map((path, index) => (into ? `${engine("cp", `${name}:${path}`, "-")} > ${archive(into, index)}` : "")),
  ].join("\n");
}

/** Runs the image with no network, no mount and nothing of the workflow's but its variables. */
export async function containerOf(engine: Engine, service: Service): Promise<Launcher> {
  if (!IMAGE.test(service.image)) throw new Error("That is not the name of an image.");
  const [volumes] = await Promise.all([volumesOf(engine, qualified(service.image)), volumesOf(engine, RELAY_IMAGE)]);
  return {
    how: `with ${engine.program}`,
    async run(launch) {
      // It is never killed, and Ctrl-C does not reach it: it has to outlive this process to clear up.
      const options = { env: clientEnv(engine.machine), cwd: "/", detached: true };
      const child = spawn("bash", ["--norc", "-c", scriptFor(engine, service, volumes, launch)], options);
      const output = new Output();
      child.stderr.setEncoding("utf8").on("data", (text: string) => output.add(text));
      launch.pipes.input.pipe(child.stdin).on("error", () => null);
      child.stdout.pipe(launch.pipes.output);
      await once(child, "close");
      return { exitCode: child.exitCode, output: output.text() };
    },
  };
}
