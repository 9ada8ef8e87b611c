import type { Link } from "./links.ts";
import { SOCKETS_INSIDE } from "./ports.ts";
import { isInside, SYSTEM_FOLDERS } from "./toolchains.ts";

/** What one command sees. Paths are the same inside and outside. */
export interface View {
  /** The names in the host's /etc. */
  etc: string[];
  /** Private folders that lie inside the system's. They appear empty. */
  hiddenFolders: string[];
  /** Files inside visible folders that can hold a token. They appear empty. */
  hiddenFiles: string[];
  /** The file that stands for /etc/passwd. */
  users: string;
  /** The user that the command sees itself as, if not the real one. */
  uid?: number;
  /** Made where no mount shows them already. */
  links: Link[];
  readable: string[];
  writable: string[];
  /** Read-only, though inside a writable folder. */
  locked: string[];
  /** The host's network, or a private loopback with its own hosts file and a folder of forwarded ports. */
  network: "host" | { hosts: string; sockets: string };
  cwd: string;
  env: Record<string, string>;
}

const HOSTNAME = "sandbox";
export const OFFLINE_HOSTS = `127.0.0.1 localhost ${HOSTNAME}\n::1 localhost\n`;

const TEMPORARY = ["/tmp", "/var/tmp"];

/** The writable folders whose files are kept in memory. */
export function foldersInMemory({ hiddenFolders }: View): string[] {
  return ["/dev", ...TEMPORARY, ...hiddenFolders];
}

const ISOLATION = ["--unshare-all", "--unshare-user", "--die-with-parent", "--new-session", "--cap-drop", "ALL"];

// The rest of /etc stays out: it holds password hashes, host keys and the settings of registry clients.
const ETC = [
  ...["alternatives", "ld.so.cache", "ld.so.conf", "ld.so.conf.d", "group", "nsswitch.conf", "os-release"],
  ...["debian_version", "localtime", "timezone", "locale.alias", "protocols", "services", "mime.types", "fonts"],
  ...["ssl/certs", "ssl/cert.pem", "ssl/openssl.cnf", "ca-certificates", "crypto-policies"],
  ...["pki/ca-trust", "pki/tls/certs", "pki/tls/cert.pem", "pki/tls/openssl.cnf", "maven/m2.conf", "maven/logging"],
  // Debian's launcher of Chromium fails without this.
  "chromium.d",
];
const ETC_OF_LANGUAGES = /^(java(-.+)?|python[\d.]*|perl|php(\d*|\.ini|\.d)|dotnet)$/;
const ETC_OF_RESOLVER = ["resolv.conf", "hosts", "host.conf", "gai.conf"];

/** Bubblewrap's options. A later mount covers an earlier one, so their order matters. */
export function bubblewrapOptions(view: View): string[] {
  const etc = [...ETC, ...view.etc.filter((name) => ETC_OF_LANGUAGES.test(name))];
  const outerFirst = [
    ...view.readable.map((path) => ({ flag: "--ro-bind", path })),
    ...view.writable.map((path) => ({ flag: "--bind", path })),
  ].sort((a, b) => a.path.length - b.path.length);
  const system = [...SYSTEM_FOLDERS, ...etc.map((name) => `/etc/${name}`)];
  const mounted = [...system, ...view.readable, ...view.writable];
  const links = view.links.filter(([link]) => !mounted.some((path) => isInside(link, path) || isInside(path, link)));
  return [
    ...ISOLATION,
    ...(view.uid ? ["--uid", `${view.uid}`] : []),
    ...system.flatMap(ifPresent),
    ...["--ro-bind", view.users, "/etc/passwd"],
    ...networkOptions(view.network),
    ...["--dev", "/dev", "--proc", "/proc"],
    ...[...TEMPORARY, ...view.hiddenFolders].flatMap((path) => ["--tmpfs", path]),
    ...links.flatMap(([path, target]) => ["--symlink", target, path]),
    ...outerFirst.flatMap(({ flag, path }) => [flag, path, path]),
    ...view.locked.flatMap((path) => ["--ro-bind", path, path]),
    ...view.hiddenFiles.flatMap((path) => ["--dev-bind", "/dev/null", path]),
    ...["--remount-ro", "/", "--chdir", view.cwd],
    ...Object.entries(view.env).flatMap(([name, value]) => ["--setenv", name, value]),
  ];
}

function networkOptions(network: View["network"]): string[] {
  if (network === "host") return ["--share-net", ...ETC_OF_RESOLVER.flatMap((name) => ifPresent(`/etc/${name}`))];
  const { hosts, sockets } = network;
  return ["--hostname", HOSTNAME, "--ro-bind", hosts, "/etc/hosts", "--ro-bind", sockets, SOCKETS_INSIDE];
}

/** The host's users, with this one at home in `home`: the JVM, ssh and others look here, and not at HOME. */
export function usersWithHome(passwd: string, uid: number, gid: number, home: string): string {
  const users = passwd.split("\n").map((line) => line.split(":"));
  const own = users.find((fields) => fields[2] === `${uid}`);
  const entry = [own?.[0] ?? HOSTNAME, "x", uid, gid, "", home, "/bin/bash"];
  return [entry, ...users.filter((fields) => fields !== own)].map((fields) => fields.join(":")).join("\n");
}

function ifPresent(path: string): string[] {
  return ["--ro-bind-try", path, path];
}
