import { posix } from "node:path";

const WHOLE_LIST = 150;
const FOLDERS = 50;
const MATCHES = 30;

/** An overview whose size does not grow with the repository: every path if there are few, else folders and likely files. */
export function repositoryMap(paths: string[], request: string): string {
  if (paths.length <= WHOLE_LIST) return paths.join("\n");
  const counts = new Map<string, number>();
  for (const path of paths) {
    const folder = posix.dirname(path).split("/", 2).join("/");
    counts.set(folder, (counts.get(folder) ?? 0) + 1);
  }
  const folders = [...counts].sort(([, a], [, b]) => b - a).slice(0, FOLDERS);
  return [
    `${paths.length} files. At the root:`,
    ...paths.filter((path) => !path.includes("/")).slice(0, MATCHES),
    "Largest folders:",
    ...folders.map(([folder, count]) => `${folder}/ (${count})`).sort(),
    "Files whose names share words with the request:",
    ...likelyFiles(paths, request).slice(0, MATCHES),
  ].join("\n");
}

/** Paths that share words with the request, those with the rarest words first. */
export function likelyFiles(paths: string[], request: string): string[] {
  const asked = wordsOf(request);
  const shared = paths.map((path) => ({ path, words: [...wordsOf(path)].filter((word) => asked.has(word)) }));
  const frequency = new Map<string, number>();
  for (const word of shared.flatMap(({ words }) => words)) frequency.set(word, (frequency.get(word) ?? 0) + 1);
  return shared
    .map(({ path, words }) => ({ path, score: words.reduce((sum, word) => sum + 1 / (frequency.get(word) ?? 1), 0) }))
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

function wordsOf(text: string): Set<string> {
  return new Set(
    text
      .replace(/([a-z])([A-Z])/g, "$1 $2")
      .toLowerCase()
      .match(/[\p{L}\p{N}]{3,}/gu),
  );
}
