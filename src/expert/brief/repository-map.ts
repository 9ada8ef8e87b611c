import { posix } from "node:path";
import type { LeftOut } from "../../conventions/left-out.ts";
import { groupedBy } from "../../domain/lists.ts";
import { count } from "../../text/wording.ts";

const WHOLE_LIST = 100;
const FOLDERS = 50;
const MATCHES = 30;
const TINY = 20;
const NAMES = 10;
const FIRST_FILES = 3;
const LONGEST_LINE = 300;

/** An overview whose size does not grow with the repository: every path if there are few, else folders and likely files. */
export function repositoryMap(all: string[], request: string, leftOut: LeftOut = () => false): string {
  const paths = all.filter((path) => !leftOut(path));
  const more = all.length - paths.length;
  return mapOf(paths, request) + (more > 0 ? `\nLeft out as vendored or generated: ${count(more, "file")}` : "");
}

function mapOf(paths: string[], request: string): string {
  if (paths.length <= WHOLE_LIST) return paths.join("\n");
  const byFolder = groupedBy(paths, (path) => posix.dirname(path).split("/", 2).join("/"));
  const folders = [...byFolder].sort(([, a], [, b]) => b.length - a.length).slice(0, FOLDERS);
  return [
    `${paths.length} files. At the root:`,
    ...paths.filter((path) => !path.includes("/")).slice(0, MATCHES),
    "Largest folders:",
    ...folders.map(([folder, { length }]) => `${folder}/ (${length})`).sort(),
    "Files whose names share words with the request:",
    ...likelyFiles(paths, request)
      .filter((path) => !path.startsWith("."))
      .slice(0, MATCHES),
  ].join("\n");
}

/** The words of a request that look like names in code, or are called as methods. */
export function namesIn(request: string): string[] {
  const words = request.match(/[A-Za-z_]\w{3,}/g) ?? [];
  const called = request.match(/(?<=\.)[A-Za-z_]\w{3,}(?=\()/g) ?? [];
  return [...new Set([...words.filter((word) => /[a-z][A-Z]|_/.test(word)), ...called])].slice(0, NAMES);
}

/** Where a file seems to define the names. Failing that, where it first has one, or its first line. */
export function linesDefining(text: string, names: string[]): number[] {
  const lines = text.split("\n");
  const first = (pattern: string): number => {
    const regex = new RegExp(pattern);
    return lines.findIndex((line) => regex.test(line.slice(0, LONGEST_LINE))) + 1;
  };
  const defined = names.map((name) =>
    first(
      `\\b(function|def|func|fn|class|const|type)\\s+(\\(.*?\\) )?${name}\\b|^\\s*${name}\\s*\\(.*\\{$|\\.${name} = `,
    ),
  );
  const found = [...new Set(defined.filter(Boolean))].slice(0, FIRST_FILES);
  return found.length > 0 ? found : [names.map(first).find(Boolean) ?? 1];
}

/** The few files to show unasked: source that holds the request's names, before files that merely sound related. */
export function firstReading(paths: string[], request: string, mentioning: string[]): string[] {
  const isAside = (path: string): boolean =>
    /(^|[/._-])(tests?|spec|bench\w*|examples?|docs?|fixtures?|tools|scripts|lock)([/._-]|$)|^\.|\.(md|json|ya?ml)$/i.test(
      path,
    );
  const likely = likelyFiles(paths, request);
  const rank = new Map(likely.map((path, index) => [path, index]));
  const named = mentioning.toSorted((a, b) => (rank.get(a) ?? likely.length) - (rank.get(b) ?? likely.length));
  return [...new Set([...named, ...likely, ...(paths.length <= TINY ? paths : [])])]
    .filter((path) => !isAside(path))
    .slice(0, FIRST_FILES);
}

/** Paths that share words with the request, those with the rarest words first. */
function likelyFiles(paths: string[], request: string): string[] {
  const asked = wordsOf(request);
  const shared = paths.flatMap((path) => {
    const words = [...wordsOf(path)].filter((word) => asked.has(word));
    return words.length > 0 ? { path, words } : [];
  });
  const frequency = new Map<string, number>();
  for (const word of shared.flatMap(({ words }) => words)) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  return shared
    .map(({ path, words }) => ({ path, score: words.reduce((sum, word) => sum + 1 / (frequency.get(word) ?? 1), 0) }))
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

export function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu),
  );
}
