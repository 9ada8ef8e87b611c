import { posix } from "node:path";
import { parse } from "smol-toml";
import { dependencyPart, isManifest, parseManifest } from "../install/manifest.ts";

// Outside JavaScript, one file often holds the dependencies, the runner's settings and much else.

export function isDependencyList(path: string): boolean {
  return /(^|\/)(pyproject\.toml|setup\.cfg|[\w.-]*requirements[\w.-]*\.txt|requirements\/[^/]+\.txt|go\.(mod|work)|Cargo\.toml|pom\.xml)$/.test(
    path,
  );
}

export function holdsRunnerSettings(path: string): boolean {
  return /(^|\/)(pyproject\.toml|setup\.cfg|tox\.ini|\.npmrc|Cargo\.toml|pom\.xml)$/.test(path);
}

/** The value at a dotted path in a TOML file. Undefined if the file is broken. */
export function tomlAt(text: string | null | undefined, path: string): unknown {
  try {
    return path
      .split(".")
      .reduce<unknown>((value, key) => (value as Record<string, unknown> | undefined)?.[key], parse(text ?? ""));
  } catch {
    return undefined;
  }
}

function iniSection(text: string, name: RegExp): string {
  const sections = text.split(/^(?=\[)/m).filter((section) => name.test(section));
  return sections
    .join("")
    .replace(/^\s*[#;].*/gm, "")
    .replace(/\s+/g, " ")
    .trim();
}

function xmlElements(text: string, name: string): string[] {
  return text
    .split(`<${name}>`)
    .slice(1)
    .map((rest) => `${rest.split(`</${name}>`)[0]}`.replace(/\s+/g, ""));
}

/** To register a pytest marker selects and skips nothing. */
const withoutMarkers = (key: string, value: unknown): unknown => (key === "markers" ? undefined : value);

/** The part of such a file that says which tests run, and how. */
export function runnerSettings(path: string, text: string): string {
  const name = posix.basename(path);
  if (name === ".npmrc") return `${text.match(/^\s*(node[-_]options|script[-_]shell)\b.*/gim) ?? ""}`;
  if (name === "pyproject.toml") return JSON.stringify(tomlAt(text, "tool.pytest") ?? {}, withoutMarkers);
  if (name === "Cargo.toml")
    return `${text.match(/^\s*(test|doctest|harness|autotests|debug-assertions|overflow-checks)\s*=\s*false/gm) ?? ""}`;
  if (name !== "pom.xml") return iniSection(text, /^\[(tool:)?pytest\]/);
  const surefire = xmlElements(text, "plugin")
    .filter((plugin) => plugin.includes("surefire"))
    .flatMap((plugin) => xmlElements(plugin, "configuration"));
  return [
    ...surefire,
    ...["skipTests", "maven.test.skip", "test", "testSourceDirectory"].flatMap((key) => xmlElements(text, key)),
  ].join();
}

const TOML_LISTS: Record<string, string[]> = {
  "pyproject.toml": [
    "project.dependencies",
    "project.optional-dependencies",
    "dependency-groups",
    "build-system",
    "tool.uv",
    "tool.poetry.dependencies",
    "tool.poetry.group",
    "tool.poetry.source",
  ],
  "Cargo.toml": ["dependencies", "dev-dependencies", "build-dependencies", "target", "workspace.dependencies", "patch"],
};

/** The same for two versions of a manifest or a lockfile that ask for the same packages. */
export function dependencyKey(path: string, content: string | null): string {
  const [name, text] = [posix.basename(path), (content ?? "").replace(/^\uFEFF|\r/g, "")];
  if (isManifest(path)) return JSON.stringify(dependencyPart(parseManifest(text) ?? {}));
  if (TOML_LISTS[name]) return JSON.stringify(TOML_LISTS[name].map((list) => tomlAt(text, list)));
  if (name === "pom.xml")
    return ["dependency", "plugin", "repository"].flatMap((element) => xmlElements(text, element)).join();
  if (name === "setup.cfg") return iniSection(text, /^\[options/);
  if (name === "uv.lock") return text.replace(/^version = .*\n(?=source = \{ (editable|virtual))/gm, "");
  if (!name.endsWith(".json")) return text;
  const packages = Object.entries(parseManifest(text)?.packages ?? {}).filter(([place]) =>
    place.includes("node_modules/"),
  );
  return JSON.stringify(packages);
}
