import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import type { Service } from "../../domain/outputs/recipe.ts";
import { withScratch } from "../../workspace/sandbox/process.ts";
import type { Shell } from "../../workspace/sandbox/shell.ts";
import { quote } from "../script.ts";
import type { Launch, Launcher } from "./launcher.ts";
import { RELAY } from "./relay.ts";
import { parseImage, type Server } from "./servers/server.ts";

/** Databases refuse to run as root. In the sandbox that has been seen to already. */
const DROP_ROOT = `as=; if [ "$(id -u)" = 0 ]; then chown -R 65534:65534 .; as="setpriv --reuid=65534 --regid=65534 --clear-groups"; fi`;

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** The path of the first that commands can run. Of several versions, the newest. */
async function find(shell: Shell, programs: string[]): Promise<string | undefined> {
  const listings = programs.map((name) => (name.includes("/") ? `ls -d ${name} | sort -rV` : `type -P ${name}`));
  const script = `exec 2>/dev/null; { ${listings.join("; ")}; } | head -n 1`;
  const { output } = await withScratch((root) => shell.run(script, { root, seconds: 60 }));
  return output.trim() || undefined;
}

function scriptFor({ image, env }: Service, server: Server, program: string, port: number, launch: Launch): string {
  const { from, into } = launch;
  const parsed = parseImage(image);
  const serve = [from ? "" : server.create(parsed, env), `exec "$SERVER" ${server.options(port, parsed, env)}`];
  const relay = `exec -c ${quote(process.execPath)} -e ${quote(RELAY)} '{"port":${port}}' <&3 >&4`;
  return [
    "set -e; exec 3<&0 4>&1 </dev/null >&2",
    from ? `cp -R ${quote(from)}/data .` : "",
    DROP_ROOT,
    // The settings' variables, such as PGDATA, are meant for clients.
    `$as env -i PATH="$PATH" HOME="$PWD" LC_ALL=C SERVER=${quote(program)} bash -ec ${quote(serve.join("\n"))} 3<&- 4>&- &`,
    "server=$!",
    `{ (${relay}) || true; kill -${server.signals[into ? "save" : "discard"]} $server`,
    "  for _ in {1..600}; do kill -0 $server || exit; sleep 0.1; done 2>/dev/null; kill -KILL $server; } &",
    "wait $server",
    into ? `cp -R data ${quote(into)}` : "",
  ].join("\n");
}

/** Runs the machine's own server as a command of `shell`, so that it can do no more than the tests can. */
export async function installedServer(shell: Shell, service: Service, server: Server): Promise<Launcher | undefined> {
  const program = await find(shell, server.programs(parseImage(service.image)));
  if (!program) return undefined;
  return {
    how: `with ${program}`,
    async run(launch) {
      const { pipes, seconds, from, into } = launch;
      // Never the port that CI names, where a person's own server may be.
      const script = scriptFor(service, server, program, await freePort(), launch);
      const folders = { readable: from ? [from] : [], writable: into ? [into] : [] };
      return withScratch((root) =>
        shell.run(script, { root, seconds, pipes, ...folders, withNode: true, unprivileged: true }),
      );
    },
  };
}
