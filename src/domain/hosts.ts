/** Where a connection goes. */
export interface Target {
  /** In lower case, with no brackets. */
  host: string;
  port: number;
  /** Maintainers named it in settings, so it may be at any address. */
  chosen?: boolean;
}

/** `host` may start with `*.`, or be `*`. Without a port, it stands for those of HTTP and HTTPS. */
export interface HostPattern {
  host: string;
  port?: number;
}

const PATTERN = /^(\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:.]+\])(?::(\d{1,5}))?$/i;

/** Reads `host` or `host:port`. */
export function parsePattern(text: string): HostPattern | null {
  const [, name, port] = PATTERN.exec(text) ?? [];
  if (!name || (port && (Number(port) < 1 || Number(port) > 65_535))) return null;
  const host = name.startsWith("*") ? name.toLowerCase() : targetOf(`http://${name}`)?.host;
  return host ? { host, ...(port && { port: Number(port) }) } : null;
}

/** The URL parser gives each address one spelling, so that 0x7f.1 is 127.0.0.1. */
export function targetOf(url: string): Target | null {
  if (!/^https?:/i.test(url) || !URL.canParse(url)) return null;
  const { hostname, port, protocol } = new URL(url);
  const host = hostname.replace(/^\[|\]$|\.$/g, "");
  return /^[\w.:-]+$/.test(host) ? { host, port: Number(port || (protocol === "https:" ? 443 : 80)) } : null;
}

/** Where the HTTP addresses in a text lead. */
export function targetsIn(text: string): Target[] {
  const origins = new Set(text.match(/https?:\/\/[^\s/"'<>\\,|}#?]+/gi));
  return [...origins].flatMap((origin) => targetOf(origin) ?? []);
}

export function addressOf({ host, port }: Target): string {
  const name = host.includes(":") ? `[${host}]` : host;
  return port === 80 || port === 443 ? name : `${name}:${port}`;
}

export function isLocalhost(host: string): boolean {
  return ["localhost", "127.0.0.1", "::1"].includes(host);
}

export function matches(pattern: HostPattern, { host, port }: Target): boolean {
  if (!(pattern.port ? [pattern.port] : [80, 443]).includes(port)) return false;
  if (pattern.host.startsWith("*")) return host.endsWith(pattern.host.slice(1));
  return pattern.host === host || (isLocalhost(pattern.host) && isLocalhost(host));
}
