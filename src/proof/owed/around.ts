import { posix } from "node:path";
import { languageOf } from "../../syntax/languages/index.ts";
import { knownFile } from "../../testing/ecosystems/index.ts";
import { isDocs, isSignOfTests } from "../../testing/sides.ts";
import { readFiles } from "../../workspace/git/blobs.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { isToolFile } from "../shortcuts/weakened/tools.ts";

/** Files about the project that no test is expected to reach: CI, tools' settings, examples, benchmarks, types and pictures. */
const AROUND = [
  /(^|\/)\.[^/]+(\/|$)/,
  /^(_?examples?|samples?|demos?|bench(marks?|marking|es)?|perf|docs?|website|playground|fuzz(er)?|profiler|conda[.-]recipe|debian)\//,
  /\/(_examples?|benchmarks|benches)\/|^(packages|crates)\/[^/]+\/(examples?|bench(mark)?|fuzz)\//,
  /(^|\/)((GNU)?[Mm]akefile|Dockerfile|(Rake|Brew|Vagrant|Guard|Steep|Danger)file|[jJ]ustfile|CODEOWNERS|MANIFEST\.in|VERSION(\.txt)?|py\.typed|(noxfile|setup)\.py|tox\.(ini|toml)|renovate\.json5?|mkdocs\.ya?ml|jsr\.json)$/,
  /(^|\/)((eslint|prettier|commitlint|rollup|tsup|tsdown|build|lint-staged|knip|release|typedoc|stylelint|rolldown|webpack)\.config\.\w+|[tj]sconfig[\w./-]*\.json)$|\.d\.[cm]?ts$|\.(pyi|rbs|rbi)$/,
  /\.bench(mark)?\.[cm]?[jt]sx?$|^(bench(marks?)?|[gG](ulp|runt)file|magefile)\.\w+$|^(requirements[\w/-]*|pyproject|package)\.in\b/,
  /^bin\/((activate-)?hermit(\.\w+)?|console|setup)$|^rakelib\//,
  /\.(png|jpe?g|gif|svg|webp|ico)$|(^|\/)((LICEN[CS]E|COPYING)(-[\w.-]+)?|(CONTRIBUTING|NEWS|SECURITY|INSTALL)(\.txt)?|CITATION\.cff)$/,
];
/** These are the maintainers' own, or a build's, unless the project uses them. */
const TOOLS_FOLDER = /^_?(scripts?|tools?|support|dev(tools)?|tasks|misc|contrib|hack|ci|dist|build)(?=\/)/;
/** The same holds for Sphinx's settings, and for a script at the top that is named for such work. */
const TOOL_SCRIPT =
  /^(conf(?=\.py$)|([\w-]+[_-])?(fuzz|stress|bench(marks?)?|release|publish|bump)([_-][\w-]+)?(?=(\.(py|rb|[cm]?js|(ba)?sh))?$))/;
/** And for any shell script at the top of a project that is written in another language. */
const SHELL_SCRIPT = /^[\w.-]+(?=\.((ba|z)?sh|ps1|bat|cmd)$)/;
const DATA = /\.(ya?ml|toml|jsonc?|ini|cfg|neon|nix|lock|[ae]?bnf|txt|csv|xml|xml\.dist)$|^[A-Z][A-Z_-]+$/;
const OTHER_CODE = /\.(\w*sh|p[lm]|lua|swift|vue|svelte|html)$|^(bin|libexec)\//;

const isAlwaysAround = (path: string): boolean => isToolFile(path) || AROUND.some((pattern) => pattern.test(path));
const escaped = (text: string): string => text.replace(/\W/g, "\\$&");

/** Code in such a place is source after all once other source imports it. */
function isImported(path: string, importers: string[]): boolean {
  const pattern = new RegExp(`(import|require|from)\\b.{0,200}[/. ]${escaped(posix.parse(path).name)}\\b`);
  return (
    languageOf(path) !== undefined &&
    importers.some((text) => text.includes(`${path.split("/")[0]}`) && pattern.test(text))
  );
}

/** Whether the project's code, its tests or its entry points name a folder or a file at the top. */
async function isUsed(repository: Repository, tree: string, name: string): Promise<boolean> {
  const isUser = (path: string): boolean =>
    !isAlwaysAround(path) &&
    (isSignOfTests(path) || !(TOOLS_FOLDER.test(path) || TOOL_SCRIPT.test(path))) &&
    !DATA.test(path) &&
    !/\.md$/.test(path);
  const holders = new Set(await repository.filesHolding(tree, [name]));
  const wanted = (path: string): boolean => holders.has(path) && (isUser(path) || Boolean(knownFile(path).parts));
  const word = escaped(name);
  const mention = new RegExp(
    `["'\`/]${word}["'\`/.]|^\\s*(from|import|use|mod|//go:embed)\\s[\\w.:, ]*\\b${word}\\b`,
    "m",
  );
  for (const [path, text] of await readFiles(repository, await repository.files(tree), wanted)) {
    const code = knownFile(path).parts?.entries(text) ?? text.replace(/^\s*(#(?!include)|\/\/(?!go:)|\/?\*).*/gm, "");
    if (
      (languageOf(path) || OTHER_CODE.test(path) || isSignOfTests(path) || knownFile(path).parts) &&
      mention.test(code)
    )
      return true;
  }
  return false;
}

/** For data that lies apart from all code, the name by which code would reach it: its own, or that of its folder at the top. */
function nameOfData(path: string, files: ReadonlyMap<string, unknown>): string | undefined {
  if (!DATA.test(path) || knownFile(path).parts) return undefined;
  const [top = "", below] = path.split("/");
  if (!below) return top.replace(DATA, "") || top;
  const isApart = [...files.keys()].every((one) => !one.startsWith(`${top}/`) || DATA.test(one) || isDocs(one));
  return isApart ? top : undefined;
}

/** Of the changed files, given with their texts in `tree`, those for which no test is owed because of what they are. */
export async function filesAround(
  repository: Repository,
  texts: Map<string, string | null>,
  tree?: string,
): Promise<Set<string>> {
  const importers = [...texts].flatMap(([path, text]) => (languageOf(path) && !isAlwaysAround(path) && text) || []);
  const around = new Set<string>();
  const used = new Map<string, boolean>();
  const files = tree ? await repository.files(tree) : new Map();
  const hasCode = [...files.keys()].some((path) => languageOf(path) && !isSignOfTests(path));
  for (const path of texts.keys()) {
    const tool = TOOLS_FOLDER.exec(path) ?? TOOL_SCRIPT.exec(path) ?? (hasCode ? SHELL_SCRIPT.exec(path) : null);
    const name = tool?.[0] ?? nameOfData(path, files);
    if (isAlwaysAround(path)) {
      if (!isImported(path, importers)) around.add(path);
    } else if (name && tree) {
      used.set(name, used.get(name) ?? (await isUsed(repository, tree, name)));
      if (!used.get(name)) around.add(path);
    }
  }
  return around;
}
