import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";
import type { Duplex } from "node:stream";

/** Where the sockets are inside the sandbox. Each is named after its port. */
export const SOCKETS_INSIDE = "/run/dg-ports";

const FORWARDER = `
const net = require("node:net");
const listen = (port, host) => new Promise((resolve, reject) => {
  net.createServer({ allowHalfOpen: true, noDelay: true }, (client) => {
    const outside = net.connect({ path: process.argv[1] + "/" + port, allowHalfOpen: true });
    client.on("error", () => outside.destroy());
    outside.on("error", () => client.destroy());
    client.pipe(outside).pipe(client);
  }).on("error", reject).listen(Number(port), host, resolve);
});
const both = (port) => [listen(port, "127.0.0.1"), listen(port, "::1").catch(() => {})];
Promise.all(process.argv.slice(2).flatMap(both)).then(() => console.log("ready"));
`;

/** What answers a connection to each port of the sandbox's loopback. */
export type Services = Map<number, (inside: Socket) => void>;

/** The shell line that starts the inner half of the forwarding, with the Node in $1, and waits until it listens. `folder` is shell text. */
export function forwarderLine(services: Services, folder = SOCKETS_INSIDE): string {
  // The environment is emptied so that a project's NODE_OPTIONS does not reach the forwarder.
  return `read -r _ < <(exec -c "$1" -e '${FORWARDER}' ${folder} ${[...services.keys()].join(" ")}) || exit`;
}

export function splice(one: Duplex, other: Duplex): void {
  one.on("error", () => other.destroy()).pipe(other);
  other.on("error", () => one.destroy()).pipe(one);
}

export function toHostPorts(ports: number[]): Services {
  const forward = (port: number, inside: Socket): void => {
    const service = connect({ port, host: "localhost", allowHalfOpen: true });
    inside.on("close", () => service.destroySoon());
    splice(inside, service);
  };
  return new Map(ports.map((port) => [port, (inside) => forward(port, inside)]));
}

/** Offers each service as a Unix socket in `folder` while `use` runs. */
export async function withPortSockets<T>(folder: string, services: Services, use: () => Promise<T>): Promise<T> {
  const open = new Set<Socket>();
  const servers = [...services].map(([port, serve]) =>
    createServer({ allowHalfOpen: true }, (inside) => {
      open.add(inside);
      serve(inside.on("close", () => open.delete(inside)).on("error", () => null));
    }).listen(join(folder, String(port))),
  );
  try {
    await Promise.all(servers.map((server) => once(server, "listening")));
    return await use();
  } finally {
    for (const server of servers) server.close();
    for (const socket of open) socket.destroy();
  }
}
