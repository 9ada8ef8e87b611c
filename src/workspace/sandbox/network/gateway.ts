import { lookup } from "node:dns/promises";
import { networkInterfaces } from "node:os";
import { isLocalhost, parsePattern, type Target, targetsIn } from "../../../domain/hosts.ts";
import { type HostEnv, registryAddresses } from "../environment.ts";
import { type Services, toHostPorts } from "../ports.ts";
import { GITHUB, type Lookup } from "./allow-list.ts";
import type { Mirror } from "./mirrors.ts";
import { proxyFor } from "./proxy.ts";

export interface GatewayConfig {
  hostEnv: HostEnv;
  env: Record<string, string>;
  /** Loopback ports of the host that commands can reach. */
  ports: number[];
  /** Further hosts that set-up may reach. */
  hosts?: string[];
  lookup?: Lookup;
}

/** The way out of the sandbox for one set-up command. */
export interface Gateway {
  services: Services;
  env: Record<string, string>;
  /** Shell lines to run first. */
  prelude: string[];
  refused: Set<string>;
}

/** Above the ports that Linux hands out by itself. */
const PROXY_PORT = 61_080;
const FIRST_OPEN_PORT = 1024;
const LOOPBACK = "localhost,127.0.0.1,::1";

/** `named` are the hosts that the repository's files name. */
export function gatewayFor(config: GatewayConfig, mirrors: Mirror[], named: Target[]): Gateway {
  const env = { ...config.hostEnv, ...config.env };
  const github = targetsIn(config.hostEnv.GITHUB_SERVER_URL ?? "");
  const chosen = [
    ...targetsIn([...registryAddresses(env), ...mirrors.map(({ text }) => text)].join(" ")),
    ...(config.hosts ?? []).flatMap((text) => parsePattern(text) ?? []),
    ...named.filter((target) => target.chosen),
    ...github.flatMap((server) => [server, { ...server, host: `*.${server.host}` }]),
  ];
  const list = {
    trusted: [...GITHUB, ...chosen, ...config.ports.map((port) => ({ host: "localhost", port }))],
    named,
    own: Object.values(networkInterfaces()).flatMap((addresses = []) => addresses.map(({ address }) => address)),
  };
  // Go goes to loopback directly, whatever the variables say.
  const local = chosen.flatMap(({ host, port = 0 }) => (isLocalhost(host) && port >= FIRST_OPEN_PORT ? port : []));
  const services = toHostPorts([...config.ports, ...local]);
  let port = PROXY_PORT;
  while (services.has(port)) port++;
  const refused = new Set<string>();
  services.set(
    port,
    proxyFor({ list, env, refused, lookup: onceEach(config.lookup ?? ((host) => lookup(host, { all: true }))) }),
  );
  // Loopback is the command's own, unless a source that is not forwarded was named there. The proxy then answers for it.
  const isMissed = [...chosen, ...named].some(
    ({ host, port = 0 }) => (isLocalhost(host) && !services.has(port)) || /^127\.(?!0\.0\.1$)/.test(host),
  );
  const given = mirrors.filter(({ needsSignIn }) => !needsSignIn);
  return {
    services,
    refused,
    env: {
      ...proxyEnv(port, isMissed ? "" : LOOPBACK, config.env.JAVA_TOOL_OPTIONS),
      ...Object.fromEntries(given.map(({ text }, index) => [`DG_MIRROR_${index}`, text])),
    },
    // Written from inside, where a link that an earlier command left in HOME leads nowhere else.
    prelude: given.map(
      ({ file }, index) =>
        `[ -e ~/${file} ] || { mkdir -p "$(dirname ~/${file})" && printenv DG_MIRROR_${index} > ~/${file}; }`,
    ),
  };
}

/** Behind a proxy, package managers connect anew for each package, and a resolver drops some of so many questions. */
function onceEach(ask: Lookup): Lookup {
  const answers = new Map<string, ReturnType<Lookup>>();
  return (host) => {
    const answer = answers.get(host) ?? ask(host);
    answers.set(host, answer);
    answer.catch(() => answers.delete(host));
    return answer;
  };
}

/** Each family of programs has its own way to be told of a proxy. */
function proxyEnv(port: number, exempt: string, javaOptions = ""): Record<string, string> {
  const names = [
    ...["http_proxy", "https_proxy", "all_proxy", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"],
    ...["npm_config_proxy", "npm_config_https_proxy", "YARN_HTTP_PROXY", "YARN_HTTPS_PROXY"],
    ...["CARGO_HTTP_PROXY", "GLOBAL_AGENT_HTTP_PROXY"],
  ];
  const java = [
    ...["http", "https"].flatMap((scheme) => [`${scheme}.proxyHost=127.0.0.1`, `${scheme}.proxyPort=${port}`]),
    ...(exempt ? [] : ["http.nonProxyHosts="]),
    // Maven 3.9 and 4 ignore the JVM's proxy without these.
    ...["connector.http", "transport.apache"].map((part) => `aether.${part}.useSystemProperties=true`),
  ];
  return {
    ...Object.fromEntries(names.map((name) => [name, `http://127.0.0.1:${port}`])),
    no_proxy: exempt,
    NO_PROXY: exempt,
    NODE_USE_ENV_PROXY: "1",
    ELECTRON_GET_USE_PROXY: "1",
    JAVA_TOOL_OPTIONS: [javaOptions, ...java.map((property) => `-D${property}`)].join(" ").trim(),
  };
}
