import type { LookupAddress } from "node:dns";
import { once } from "node:events";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { connect, isIP, type LookupFunction, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { connect as connectSecurely } from "node:tls";
import { addressOf, isLocalhost, type Target, targetOf } from "../../../domain/hosts.ts";
import type { HostEnv } from "../environment.ts";
import { splice } from "../ports.ts";
import { type AllowList, admit, holds, type Lookup, subnets } from "./allow-list.ts";

export interface ProxyOptions {
  list: AllowList;
  lookup: Lookup;
  /** Names the machine's own proxy, if it has one. */
  env: HostEnv;
  /** Is told of each host that was refused. */
  refused: Set<string>;
}

/** A connection to the target itself, or to the machine's proxy, which may need `signIn`. */
interface Route {
  socket: Socket;
  signIn?: Record<string, string>;
}

class Refusal extends Error {}

/** An HTTP proxy that leads only to the listed hosts. It returns the function that serves one connection. */
export function proxyFor(o: ProxyOptions): (client: Socket) => void {
  const server = createServer((asked, answer) => {
    forward(o, asked, answer).catch((error) => {
      if (answer.headersSent) answer.destroy();
      else answer.writeHead(...statusFor(error)).end(`${error.message}\n`);
    });
  }).on("connect", (asked, client, head) => {
    tunnel(o, asked, client, head).catch((error) => {
      client.end(`HTTP/1.1 ${statusFor(error).join(" ")}\r\nContent-Length: 0\r\n\r\n`);
    });
  });
  return (client) => server.emit("connection", client);
}

/** Most clients show the status line and nothing else. */
function statusFor(error: Error): [status: number, text: string] {
  return [error instanceof Refusal ? 403 : 502, error.message.replace(/[^ -~]/g, " ")];
}

async function forward(o: ProxyOptions, asked: IncomingMessage, answer: ServerResponse): Promise<void> {
  const target = asked.url?.startsWith("http:") ? targetOf(asked.url) : null;
  if (!target) throw new Refusal("This is a proxy, which takes a whole http: address");
  const { socket, signIn } = await route(o, target, "http", asked.socket);
  const { host, origin, pathname, search } = new URL(`${asked.url}`);
  const own = Object.entries(asked.headers).filter(([name]) => !name.startsWith("proxy-"));
  const onward = request({
    createConnection: () => socket,
    method: asked.method,
    path: `${signIn ? origin : ""}${pathname}${search}`,
    headers: { ...Object.fromEntries(own), ...signIn, host, connection: "close" },
  });
  asked.pipe(onward).on("error", () => answer.headersSent && answer.destroy());
  const [reply] = (await once(onward, "response")) as [IncomingMessage];
  answer.writeHead(reply.statusCode ?? 502, reply.rawHeaders);
  reply.on("error", () => answer.destroy()).pipe(answer);
}

async function tunnel(o: ProxyOptions, asked: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
  const target = targetOf(`http://${asked.url}`);
  if (!target) throw new Refusal("This is no host and port");
  const { socket, signIn } = await route(o, target, "https", client);
  if (signIn) {
    const path = `${new URL(`http://${asked.url}`).hostname}:${target.port}`;
    const headers = { ...signIn, host: path };
    const onward = request({ createConnection: () => socket, method: "CONNECT", path, headers }).end();
    const [{ statusCode }, , early] = (await once(onward, "connect")) as [IncomingMessage, Socket, Buffer];
    if (statusCode !== 200) throw new Error(`The machine's proxy answered ${statusCode} for ${addressOf(target)}`);
    socket.unshift(early);
  }
  client.write("HTTP/1.1 200 Connected\r\n\r\n");
  socket.write(head);
  splice(client, socket);
}

async function route(o: ProxyOptions, target: Target, scheme: string, client: Duplex): Promise<Route> {
  const proxy = machineProxy(o.env, scheme, target);
  const addresses = await admit(o.list, target, o.lookup, proxy !== null);
  if (!addresses) {
    o.refused.add(addressOf(target));
    throw new Refusal(`${addressOf(target)} is not in sandbox.hosts`);
  }
  if (client.destroyed) throw new Error("The client has gone");
  const socket = proxy ? connectTo(proxy) : connectAt(addresses, target);
  client.once("close", () => socket.destroy());
  await once(
    socket.on("error", () => null),
    "connect",
  );
  if (!proxy) return { socket };
  const user = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  return { socket, signIn: proxy.username ? { "proxy-authorization": `Basic ${user}` } : {} };
}

/** The name is not looked up again, since the second answer could differ from the one that was checked. */
function connectAt(addresses: LookupAddress[], target: Target): Socket {
  if (addresses.length === 0) throw new Error(`${target.host} was not found`);
  const lookup: LookupFunction = (_host, _options, done) => setImmediate(done, null, addresses);
  return connect({ ...target, lookup, autoSelectFamily: true, allowHalfOpen: true });
}

function connectTo(proxy: URL): Socket {
  const target = targetOf(proxy.href);
  if (!target) throw new Error(`The machine's proxy speaks ${proxy.protocol} and set-up needs one for HTTP`);
  if (proxy.protocol === "http:") return connect(target);
  return connectSecurely({ ...target, ...(!isIP(target.host) && { servername: target.host }) });
}

/** Reads the usual variables as curl does. */
function machineProxy(env: HostEnv, scheme: string, { host, port }: Target): URL | null {
  const read = (name: string): string | undefined => env[name] || env[name.toUpperCase()];
  const exempt = (read("no_proxy") ?? "").toLowerCase().split(/[\s,]+/);
  const names = exempt.map((entry) => entry.replace(/^\*?\./, "").replace(new RegExp(`:${port}$`), ""));
  const isNamed = names.some((name) => name === "*" || `.${host}`.endsWith(`.${name}`));
  if (isLocalhost(host) || isNamed || (isIP(host) && holds(subnets(exempt), host))) return null;
  // Many programs ignore all_proxy, and so does this one unless it is for HTTP.
  const address = read(`${scheme}_proxy`) ?? /^http.*/.exec(read("all_proxy") ?? "")?.[0];
  return address ? new URL(address.includes("://") ? address : `http://${address}`) : null;
}
