import { posix } from "node:path";
import { dig, fieldsOf } from "../../../conventions/documents.ts";
import { isTestSupport } from "../../../testing/sides.ts";
import { isAside, type View } from "../../../testing/view.ts";
import { dataOf } from "./formats.ts";
import { type Kind, type Place, type Setting, settingsIn } from "./settings.ts";

const [JS, PYTHON, GO, ANY] = [/\.[cm]?[jt]sx?$/, /\.py$/, /\.go$/, /./];

/** Where each tool keeps its settings: in files of its own, and under a key of those that tools share. */
const TOOLS: [name: string, kind: Kind, checks: RegExp, files: RegExp | null, ...keys: string[]][] = [
  ["eslint", "lint", JS, /^(\.eslint(rc(\.\w+)?|ignore)|eslint\.config\.\w+)$/, "eslintConfig"],
  ["biome", "lint", JS, /^biome\.jsonc?$/],
  ["oxlint", "lint", JS, /^\.?oxlint(rc|\.config)\.\w+$/],
  ["xo", "lint", JS, /^(\.xo-config|xo\.config)\.\w+$/, "xo"],
  ["standard", "lint", JS, null, "standard"],
  ["jshint", "lint", JS, /^\.jshintignore$/],
  ["deno", "lint", JS, null, "lint"],
  ["ruff", "lint", PYTHON, /^\.?ruff\.toml$/, "ruff"],
  ["flake8", "lint", PYTHON, /^\.flake8$/, "flake8"],
  ["pycodestyle", "lint", PYTHON, null, "pycodestyle"],
  ["pylint", "lint", PYTHON, /^\.?pylintrc(\.toml)?$/, "pylint"],
  ["golangci", "lint", GO, /^\.golangci\.\w+$/],
  ["cargo", "lint", /\.rs$/, /^\.?clippy\.toml$/, "lints"],
  ["rubocop", "lint", /\.rb$/, /^\.rubocop\.yml$/],
  ["lint", "lint", ANY, /^\.?lint(rc|\.config)?\.(json|ya?ml|toml)$/],
  ["tsc", "types", JS, /^[tj]sconfig(\.(?!.*(test|spec|bench|doc|lint))[\w.-]+)?\.json$/],
  ["mypy", "types", PYTHON, /^\.?mypy\.ini$/, "mypy"],
  ["pyright", "types", PYTHON, /^pyrightconfig\.json$/, "pyright", "basedpyright"],
  ["c8", "coverage", JS, /^(\.(c8|nyc)rc(\.\w+)?|(c8|nyc)\.config\.\w+)$/, "c8", "nyc"],
  ["jest", "coverage", JS, /^jest\.config\.\w+$/, "jest"],
  ["vitest", "coverage", JS, /^vite(st)?\.config\.\w+$/],
  ["coverage", "coverage", PYTHON, /^\.coveragerc$/, "coverage"],
  ["go-test-coverage", "coverage", GO, /^\.testcoverage\.ya?ml$/],
  ["codecov", "coverage", ANY, /^\.?codecov\.ya?ml$/],
];
const SHARED = /^(package\.json|deno\.jsonc?|pyproject\.toml|setup\.cfg|tox\.ini|Cargo\.toml)$/;
const EXTENDS = /^(extends?|inherit_from)$/;

/** One tool's settings in a tree. */
export interface Tool {
  name: string;
  kind: Kind;
  checks: RegExp;
  /** The files that hold them, with those that they extend. */
  files: string[];
  /** Settings of another version are worded differently. */
  version?: unknown;
  /** As the files have it, and as far as it can be ordered. */
  data: unknown[];
  settings: Setting[];
}

/** A file that holds nothing but a check's settings. */
export const isToolFile = (path: string): boolean => TOOLS.some(([, , , files]) => files?.test(posix.basename(path)));

/** The paths of the files that a program can check. */
export const checkedBy = (program: string): RegExp => TOOLS.find(([name]) => program.startsWith(name))?.[2] ?? ANY;

const holdsSettings = (path: string): boolean =>
  (SHARED.test(posix.basename(path)) || isToolFile(path)) &&
  !isAside(path.replace(/^\.github\//, "")) &&
  !isTestSupport(path);

/** Of a test runner's settings, only those about coverage are a check's. */
function aboutCoverage(data: unknown): unknown[] {
  return Object.entries(fieldsOf(data)).flatMap(([key, value]) =>
    /coverage/i.test(key) ? { [key]: value } : aboutCoverage(value),
  );
}

/** The files of the tree that settings extend, by the text that names each. */
function extendedBy(data: unknown, from: string, { files }: View): [written: string, path: string][] {
  return [data].flat().flatMap((part) =>
    Object.entries(fieldsOf(part))
      .flatMap(([key, value]) => (EXTENDS.test(key) ? value : []))
      .flatMap((written): [string, string][] => {
        const path = posix.join(posix.dirname(from), `${written}`);
        const found = ["", ".json", ".js", ".cjs", ".mjs", ".ts"].find((ending) => files.has(path + ending));
        return found === undefined ? [] : [[`${written}`, path + found]];
      }),
  );
}

/** What is extended comes first, so that the file's own settings override it. */
async function addTo(tool: Tool, data: unknown, place: Place, view: View): Promise<void> {
  const file = `${place.files.at(-1)}`;
  const extended = extendedBy(data, file, view).filter(([, path]) => !place.files.includes(path));
  for (const [, path] of extended) {
    const inner = await dataOf(path, `${(await view.read((one) => one === path)).get(path)}`);
    await addTo(tool, inner, { ...place, files: [...place.files, path] }, view);
  }
  const own = /^(jest|vitest)$/.test(tool.name) ? { ...aboutCoverage(data) } : data;
  tool.files.push(file);
  tool.data.push(data);
  tool.version ??= dig(data, "version");
  tool.settings.push(...settingsIn(own, place).filter(({ value }) => !extended.some(([name]) => name === value)));
}

/** The tools that have settings in a tree. Each `tsconfig.*.json` is a check of its own. */
export async function toolsIn(view: View, isWanted: (path: string) => boolean): Promise<Map<string, Tool>> {
  const tools = new Map<string, Tool>();
  for (const [path, text] of await view.read((one) => holdsSettings(one) && isWanted(one))) {
    const [data, base] = [await dataOf(path, text), posix.basename(path)];
    const dir = posix.dirname(path).replace(/^\.github$/, ".");
    for (const [name, kind, checks, files, ...keys] of TOOLS) {
      const sections = (SHARED.test(base) ? keys : []).flatMap((key) => {
        const section = dig(data, key) ?? dig(data, "tool", key) ?? dig(data, "workspace", key);
        return section ? [key === "lints" ? { lints: section } : section] : [];
      });
      const id = name === "tsc" ? base : name;
      for (const section of files?.test(base) ? [data] : sections) {
        const tool = tools.get(id) ?? { name, kind, checks, files: [], data: [], settings: [] };
        await addTo(tool, section, { kind, files: [path], dir }, view);
        tools.set(id, tool);
      }
    }
  }
  const manifest = await dataOf("package.json", view.texts.get("package.json") ?? "");
  for (const tool of tools.values())
    if (tool.kind === "lint") tool.version ??= /[1-9]\d*/.exec(`${dig(manifest, "devDependencies", tool.name)}`)?.[0];
  return tools;
}
