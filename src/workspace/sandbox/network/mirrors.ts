import { execFile } from "node:child_process";
import { readFile, realpath } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { parseXml, XmlElement } from "@rgrove/parse-xml";
import { dump, load } from "js-yaml";
import { parse, stringify } from "smol-toml";
import type { HostEnv } from "../environment.ts";

/** Where one package manager of this machine fetches from. */
export interface Mirror {
  /** The file under HOME that gives set-up the same sources. The project's own settings come before it. */
  file: string;
  /** Those settings, and no others. */
  text: string;
  /** Set-up gets no credentials of the machine's, so it is not sent to a mirror that needs them. */
  needsSignIn?: boolean;
}

interface Machine {
  env: HostEnv;
  home: string;
  ask(program: string, ...args: string[]): Promise<string>;
}

/** What tells the package managers where their settings are. */
const SETTINGS = /^(XDG_CONFIG_(HOME|DIRS)|npm_config_(userconfig|globalconfig|prefix)|PIP_CONFIG_FILE|GOENV)$/i;
const QUIET = { GOTOOLCHAIN: "local", npm_config_update_notifier: "false", npm_config_logs_max: "0" };
const CREDENTIAL_IN_URL = /:\/\/[^\s/"'<]*@|:\/\/[^\s"'<]*\?/;

const read = (...path: string[]): Promise<string> => readFile(join(...path), "utf8");
const lines = (text: string, wanted: RegExp): string[] => text.split("\n").filter((line) => wanted.test(line));

function pick(from: unknown, names: RegExp): Record<string, unknown> {
  return Object.fromEntries(Object.entries(from ?? {}).filter(([name]) => names.test(name)));
}

/** pnpm and Yarn 1 read the same files. The list shows that a token is set, and not its value. */
async function npm({ ask }: Machine): Promise<Mirror> {
  const list = await ask("npm", "config", "list");
  const registries = lines(list, /^(@[^\s:]+:)?registry = "http/);
  const needsSignIn = [...list.matchAll(/^(\/\/[^/]+|)\S*_(auth|authToken|password) =/gm)].some(([, host]) =>
    registries.some((line) => line.includes(`${host}`) && !line.includes("//registry.npmjs.org")),
  );
  return { file: ".npmrc", text: registries.join("\n"), needsSignIn };
}

async function yarn({ home }: Machine): Promise<Mirror> {
  const all = await read(home, ".yarnrc.yml");
  const text = dump(pick(load(all), /^(npmRegistryServer|npmScopes|unsafeHttpWhitelist)$/));
  return { file: ".yarnrc.yml", text, needsSignIn: /npmAuth|\$\{/.test(all) };
}

async function pip({ ask }: Machine): Promise<Mirror> {
  const list = await ask("python3", "-m", "pip", "config", "list");
  const found = list.matchAll(/^(?:global|install)\.((?:extra-)?index-url|trusted-host)='(.*)'$/gm);
  const values = new Map([...found].map(([, name, value = ""]) => [name, value.replaceAll("\\n", " ")]));
  return {
    file: ".config/pip/pip.conf",
    text: ["[global]", ...[...values].map((pair) => pair.join(" = "))].join("\n"),
  };
}

async function uv({ env, home }: Machine): Promise<Mirror> {
  const all = await read(env.XDG_CONFIG_HOME ?? join(home, ".config"), "uv/uv.toml").catch(() =>
    read("/etc/uv/uv.toml"),
  );
  return { file: ".config/uv/uv.toml", text: stringify(pick(parse(all), /^(index|(extra-)?index-url)$/)) };
}

async function go({ ask }: Machine): Promise<Mirror> {
  const all = JSON.parse(await ask("go", "env", "-json", "GOPROXY", "GOSUMDB", "GONOPROXY", "GONOSUMDB"));
  const isUsual = all.GOPROXY === "https://proxy.golang.org,direct";
  return {
    file: ".config/go/env",
    text: isUsual
      ? ""
      : Object.entries(all)
          .map((pair) => pair.join("="))
          .join("\n"),
  };
}

async function cargo({ env, home }: Machine): Promise<Mirror> {
  const folder = env.CARGO_HOME ?? join(home, ".cargo");
  const all = await read(folder, "config.toml").catch(() => read(folder, "config"));
  const text = stringify(pick(parse(all), /^(source|registries)$/));
  // A source that is a folder of the machine would be missing.
  const isLocal = /^(directory|local-registry) =/m.test(text);
  return { file: ".cargo/config.toml", text: isLocal ? "" : text, needsSignIn: /token|credential/.test(all) };
}

function elements(parent: XmlElement | null, [name, ...rest]: string[]): XmlElement[] {
  if (!name) return parent ? [parent] : [];
  const children = parent?.children.filter((child) => child instanceof XmlElement) ?? [];
  return children.filter((child) => child.name === name).flatMap((child) => elements(child, rest));
}

/** The person's settings, and then those of the installation. */
async function maven({ env, home }: Machine): Promise<Mirror> {
  const programs = await Promise.allSettled((env.PATH ?? "").split(":").map((entry) => realpath(join(entry, "mvn"))));
  const program = programs.find((one) => one.status === "fulfilled")?.value;
  const paths = [join(home, ".m2/settings.xml"), ...(program ? [join(program, "../../conf/settings.xml")] : [])];
  const files = await Promise.allSettled(paths.map(async (path) => parseXml(await read(path)).root));
  const all = (...path: string[]): XmlElement[] =>
    files.flatMap((file) => (file.status === "fulfilled" ? elements(file.value, path) : []));
  const field = (element: XmlElement, name: string): string => elements(element, [name])[0]?.text.trim() ?? "";
  const mirrors = all("mirrors", "mirror").filter((mirror) => field(mirror, "blocked") !== "true");
  const tag = (name: string, inner: string): string => `<${name}>${inner}</${name}>`;
  const entries = mirrors.map((mirror) =>
    ["id", "mirrorOf", "url"].map((name) => tag(name, `<![CDATA[${field(mirror, name)}]]>`)).join(""),
  );
  const signIns = all("servers", "server").map((server) => field(server, "id"));
  return {
    file: ".m2/settings.xml",
    text: tag("settings", tag("mirrors", entries.map((entry) => tag("mirror", entry)).join(""))),
    needsSignIn: mirrors.some((mirror) => signIns.includes(field(mirror, "id"))),
  };
}

/**
 * Asks each package manager, outside any project, and reads the settings of those that cannot be asked. One that is
 * not installed or not set up has no mirror. Poetry takes its sources from the project alone.
 */
export async function machineMirrors(hostEnv: HostEnv, toolchainEnv: Record<string, string>): Promise<Mirror[]> {
  const home = hostEnv.HOME ?? "/nonexistent";
  const env = { ...(pick(hostEnv, SETTINGS) as HostEnv), ...toolchainEnv, ...QUIET, HOME: home };
  const ask: Machine["ask"] = async (program, ...args) =>
    (await promisify(execFile)(program, args, { env, cwd: "/", timeout: 60_000 })).stdout;
  const machine = { env: { ...hostEnv, ...toolchainEnv }, home, ask };
  const answers = await Promise.allSettled([npm, yarn, pip, uv, go, cargo, maven].map((find) => find(machine)));
  return answers
    .flatMap((answer) => (answer.status === "fulfilled" && /https?:/.test(answer.value.text) ? answer.value : []))
    .map((mirror) => ({ ...mirror, needsSignIn: mirror.needsSignIn || CREDENTIAL_IN_URL.test(mirror.text) }));
}
