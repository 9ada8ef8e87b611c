import { posix } from "node:path";
import { tomlAt } from "../testing/ecosystems/dependencies.ts";
import { manifestIn } from "../testing/ecosystems/node.ts";
import type { Project, View } from "../testing/ecosystems/project.ts";
import { pythonRange } from "./python-version.ts";

/** A workflow step that puts a toolchain on the runner. None runs the repository's code or uses a cache. */
export interface SetupStep {
  name: string;
  uses?: string;
  with?: Record<string, string | boolean>;
  run?: string;
}

const PINNED = {
  node: "actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0",
  python: "actions/setup-python@5fda3b95a4ea91299a34e894583c3862153e4b97 # v7.0.0",
  go: "actions/setup-go@b7ad1dad31e06c5925ef5d2fc7ad053ef454303e # v7.0.0",
  java: "actions/setup-java@b6effb05e454b25005698d916606bdc6ffcbf961 # v5.7.0",
};
const PNPM_FOR_LOCKFILE: Record<string, string> = { "5": "7", "6": "8" };

/** The files at the top of the tree, which are all that a job has checked out. */
type TopFiles = Map<string, string>;

function versionFile(top: TopFiles, names: string[], tool: RegExp): string | undefined {
  const listed = tool.test(top.get(".tool-versions") ?? "") ? ".tool-versions" : undefined;
  return names.find((name) => top.has(name)) ?? listed;
}

async function packageManager(view: View, dir: string): Promise<string | undefined> {
  const declared = /^(pnpm|yarn)@(\d+\.\d+\.\d+(?:-[\w.]+)?)/.exec(`${manifestIn(view, dir).packageManager}`);
  const pnpmLock = posix.join(dir, "pnpm-lock.yaml");
  if (view.files.has(pnpmLock)) {
    if (declared?.[1] === "pnpm") return declared[0];
    const lock = (await view.read((path) => path === pnpmLock)).get(pnpmLock) ?? "";
    return `pnpm@${PNPM_FOR_LOCKFILE[`${/lockfileVersion: \D?(\d+)/.exec(lock)?.[1]}`] ?? 10}`;
  }
  if (!view.files.has(posix.join(dir, "yarn.lock"))) return undefined;
  // Yarn 1 hands over to a release that the repository keeps; later ones are published under another name.
  const version = declared?.[1] === "yarn" ? `${declared[2]}` : "1";
  return Number.parseInt(version, 10) > 1 ? `@yarnpkg/cli-dist@${version}` : `yarn@${version}`;
}

/** The action reads only `requires-python` in a file with `[project]`, only at the top, and none of PEP 440's own operators. */
function statedPython(view: View, dir: string): SetupStep["with"] {
  const stated = (path: string): unknown =>
    tomlAt(view.texts.get(posix.join(dir, "pyproject.toml")), path) ?? tomlAt(view.texts.get("pyproject.toml"), path);
  const poetry = stated("tool.poetry.dependencies.python");
  const constraint = `${poetry ?? stated("project.requires-python") ?? ""}`;
  const range = pythonRange(constraint);
  const isReadable = range && !poetry && dir === "." && !/[~!=]=/.test(constraint);
  return isReadable ? { "python-version-file": "pyproject.toml" } : { "python-version": range ?? "3.x" };
}

const STEPS: Record<Project["kind"], (view: View, dir: string, top: TopFiles) => Promise<SetupStep[]>> = {
  async node(view, dir, top) {
    const hasEngine = (manifestIn(view, ".").engines as { node?: unknown } | undefined)?.node;
    const file = versionFile(top, [".nvmrc", ".node-version"], /^node(js)? /m) ?? (hasEngine ? "package.json" : "");
    const version: SetupStep["with"] = file ? { "node-version-file": file } : { "node-version": "24" };
    const manager = await packageManager(view, dir);
    return [
      { name: "Set up Node", uses: PINNED.node, with: { ...version, "package-manager-cache": false } },
      ...(manager ? [{ name: "Install the package manager", run: `npm install --global ${manager}` }] : []),
    ];
  },
  async python(view, dir, top) {
    const file = versionFile(top, [".python-version"], /^python /m);
    const version = file ? { "python-version-file": file } : statedPython(view, dir);
    const has = (name: string): boolean => view.files.has(posix.join(dir, name));
    const isPoetry = has("poetry.lock") || tomlAt(view.texts.get(posix.join(dir, "pyproject.toml")), "tool.poetry");
    const manager = has("uv.lock") ? "uv" : isPoetry ? "poetry" : "";
    return [
      { name: "Set up Python", uses: PINNED.python, with: version },
      ...(manager ? [{ name: `Install ${manager}`, run: `pip install ${manager}` }] : []),
    ];
  },
  // The version in go.mod is the oldest that works, and is often too old to be had.
  go: async () => [{ name: "Set up Go", uses: PINNED.go, with: { "go-version": "stable", cache: false } }],
  async rust(_view, _dir, top) {
    const toolchain = top.has("rust-toolchain.toml") || top.has("rust-toolchain") ? "" : " stable";
    return [{ name: "Set up Rust", run: `rustup toolchain install${toolchain} --no-self-update` }];
  },
  async maven(view, dir, top) {
    const file = versionFile(top, [".java-version"], /^java /m);
    const pom = view.texts.get(posix.join(dir, "pom.xml")) ?? "";
    const stated = [...pom.matchAll(/<(?:java\.version|(?:maven\.compiler\.)?(?:release|target))>(?:1\.)?(\d+)</g)];
    const least = Math.max(...stated.map(([, number]) => Number(number)));
    // Build plugins often need a newer JDK than the code is compiled for, but JDK 21 no longer compiles for Java 7.
    const jdk = least > 0 && least < 8 ? 11 : Math.max(21, least);
    const version: SetupStep["with"] = file ? { "java-version-file": file } : { "java-version": `${jdk}` };
    return [{ name: "Set up Java", uses: PINNED.java, with: { distribution: "temurin", ...version } }];
  },
};

export async function setupSteps(view: View, projects: Project[]): Promise<SetupStep[]> {
  const top = await view.read((path) => /^(\.[a-z]+-versions?|\.nvmrc|rust-toolchain(\.toml)?)$/.test(path));
  const steps = (await Promise.all(projects.map(({ kind, dir }) => STEPS[kind](view, dir, top)))).flat();
  return steps.filter(({ name }, index) => steps.findIndex((step) => step.name === name) === index);
}
