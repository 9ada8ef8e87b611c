import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { join } from "node:path";

/** Where the sockets are inside the sandbox. Each is named after its port. */
export const SOCKETS_INSIDE = "/run/dg-ports";

const FORWARDER = `
const net = require("node:net");
const listen = (port, host) => new Promise((resolve, reject) => {
  net.createServer({ allowHalfOpen: true }, (client) => {
    const outside = net.connect({ path: "${SOCKETS_INSIDE}/" + port, allowHalfOpen: true });
    client.on("error", () => outside.destroy());
    outside.on("error", () => client.destroy());
    client.pipe(outside).pipe(client);
  }).on("error", reject).listen(Number(port), host, resolve);
});
const both = (port) => [listen(port, "127.0.0.1"), listen(port, "::1").catch(() => {})];
Promise.all(process.argv.slice(1).flatMap(both)).then(() => console.log("ready"));
`;

/** Starts the inner half of the forwarding, waits until it listens, then becomes `argv`. */
export function behindForwarder(argv: string[], ports: number[], node: string): string[] {
  // The environment is emptied so that a project's NODE_OPTIONS does not reach the forwarder.
  const script = `read -r _ < <(exec -c "$1" -e "$2" ${ports.join(" ")}) && shift 2 && exec "$@"`;
  return ["bash", "-c", script, "bash", node, FORWARDER, ...argv];
}

/** Serves each loopback port of the host as a Unix socket in `folder` while `use` runs. */
export async function withPortSockets<T>(folder: string, ports: number[], use: () => Promise<T>): Promise<T> {
  const open = new Set<Socket>();
  function relay(from: Socket, to: Socket): void {
    open.add(from);
    from.on("close", () => open.delete(from)).on("error", () => to.destroy());
    from.pipe(to);
  }
  const servers = ports.map((port) =>
    createServer({ allowHalfOpen: true }, (inside) => {
      const service = connect({ port, host: "localhost", allowHalfOpen: true });
      relay(inside, service);
      relay(service, inside);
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
