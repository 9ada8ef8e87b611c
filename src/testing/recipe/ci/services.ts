import type { Recipe, Service, Source } from "../../../domain/outputs/recipe.ts";
import { type Contexts, textOf, textsOf } from "./expressions.ts";
import type { Job } from "./workflow.ts";

/** A job in a container reaches its services without publishing a port, so the workflow may name none. */
const USUAL_PORTS: [image: RegExp, port: number][] = [
  [/postg|pgvector|timescale/, 5432],
  [/mysql|mariadb|percona/, 3306],
  [/redis|valkey/, 6379],
  [/mongo/, 27017],
  [/memcached/, 11211],
  [/rabbitmq/, 5672],
  [/elasticsearch|opensearch/, 9200],
];

export function knownOf(values: Record<string, unknown>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(values).filter((entry): entry is [string, string] => typeof entry[1] === "string"),
  );
}

export function servicesOf(job: Job, contexts: Contexts, source: Source): Service[] {
  return Object.entries(job.services).flatMap(([name, service]) => {
    const image = textOf(service.image, contexts);
    // An empty image is how a matrix turns a service off.
    if (typeof image !== "string" || !image) return [];
    const listed = service.ports.flatMap((port) => {
      const [, host, container] = /(?:(\d+):)?(\d+)(?:\/tcp)?$/.exec(`${textOf(port, contexts)}`) ?? [];
      return container
        ? { host: Number((!job.container && Number(host)) || container), container: Number(container) }
        : [];
    });
    const usual = USUAL_PORTS.filter(([pattern]) => pattern.test(image)).map(([, port]) => ({
      host: port,
      container: port,
    }));
    return {
      name,
      image,
      env: knownOf(textsOf(service.env, contexts)),
      ports: listed.length > 0 ? listed : usual,
      source,
    };
  });
}

/** The loopback ports where CI expects a server: its services', and those that its variables and commands name. */
export function portsOf({ services, variables, setup, prepare, test }: Recipe): number[] {
  const words = [
    ...variables.map(({ name, value }) => `${name}=${value}`),
    ...[...setup, ...prepare, ...test].flatMap(({ text }) => text.replace(/["']/g, "").split(/\s+/)),
  ];
  const named = words.flatMap((word) => {
    const given = [...word.matchAll(/(?:(?:localhost|127\.0\.0\.1|\[::1\]):|(?:_|\bPG)PORT=|\bport=)(\d{2,5})\b/gi)];
    if (given.length > 0 || !/localhost|127\.0\.0\.1|\[::1\]/.test(word)) return given.map(([, port]) => Number(port));
    const kind = word.toLowerCase().replace(/^pg/, "postgres").replace("amqp", "rabbitmq");
    return USUAL_PORTS.filter(([pattern]) => pattern.test(kind)).map(([, port]) => port);
  });
  const served = services.flatMap(({ ports }) => ports.map(({ host }) => host));
  return [...new Set([...served, ...named.filter((port) => port < 2 ** 16)])];
}

/** What expressions read as `job.services`. */
export function servicesContext(services: Service[]): Contexts {
  const published = ({ ports }: Service): Contexts =>
    Object.fromEntries(ports.map((port) => [port.container, `${port.host}`]));
  return Object.fromEntries(services.map((service) => [service.name, { ports: published(service) }]));
}

/** In a container a service's name is its host's. Here it is on loopback. `text` is a command, or a variable's value. */
export function onLoopback(text: string, hosts: string[], variable = ""): string {
  if (hosts.includes(text)) return /HOST|SERVER|ADDR/i.test(variable) ? "127.0.0.1" : text;
  return text.replace(/(?<=@|:\/\/|host=|-h |--host )[\w-]+(?![\w.@-]|:[^\s/]*@)|^[\w-]+(?=:\d+$)/gi, (host) =>
    hosts.includes(host) ? "127.0.0.1" : host,
  );
}
