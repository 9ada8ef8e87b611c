import { once } from "node:events";
import { createServer, type Server, type Socket } from "node:net";
import type { ShellOptions } from "./shell.ts";

const LOOPBACK = ["127.0.0.1", "::1"];
const UNAVAILABLE = ["EADDRNOTAVAIL", "EAFNOSUPPORT"];

async function listen(server: Server, port: number, host: string): Promise<boolean> {
  try {
    await once(server.listen({ port, host, ipv6Only: host.includes(":") }), "listening");
    return true;
  } catch (error) {
    // This machine has no IPv6.
    return UNAVAILABLE.includes(`${(error as NodeJS.ErrnoException).code}`);
  }
}

/** Found without connecting. On macOS, loopback can be had beside a server that listens on every address. */
async function isUnused(port: number): Promise<boolean> {
  for (const host of [...LOOPBACK, ...(process.platform === "linux" ? [] : ["0.0.0.0", "::"])]) {
    const server = createServer((socket) => socket.destroy());
    const isFree = await listen(server, port, host);
    await new Promise((resolve) => server.close(resolve));
    if (!isFree) return false;
  }
  return true;
}

/** Offers the services on the machine's own loopback while `use` runs. If a port is in use, `otherwise` runs instead. */
export async function withHostPorts<T>(
  { services = new Map(), closedPorts = [] }: ShellOptions,
  use: () => Promise<T>,
  otherwise: (port: number) => Promise<T>,
): Promise<T> {
  const [servers, open]: [Server[], Set<Socket>] = [[], new Set()];
  let taken: number | undefined;
  try {
    for (const port of [...services.keys(), ...closedPorts]) if (!(await isUnused(port))) taken ??= port;
    for (const [port, serve] of services) {
      for (const host of taken ? [] : LOOPBACK) {
        const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => {
          open.add(socket);
          serve(socket.on("close", () => open.delete(socket)).on("error", () => null));
        });
        servers.push(server);
        if (!(await listen(server, port, host))) taken ??= port;
      }
    }
    if (!taken) return await use();
  } finally {
    for (const server of servers) server.close();
    for (const socket of open) socket.destroy();
  }
  return otherwise(taken);
}
