import { posix } from "node:path";
import picomatch from "picomatch";
import { unquote } from "../../script.ts";

/** A command is a single argument to the shell, which the kernel caps at 128 KiB. */
export const MOST_FILES = 200;

/** The values given to a flag, with or without `=`. */
export function valuesOf(words: string[], flag: RegExp): string[] {
  const parts = words.flatMap((word) => unquote(word).split("="));
  return parts.filter((_, index) => flag.test(parts[index - 1] ?? "")).map((value) => value.replace(/^\.\//, ""));
}

/** A folder is searched by the default names, so it says nothing about the other files in it. */
export function scriptGlobs(words: string[]): string[] {
  return words.map(unquote).filter((word) => /\.([cm]?[jt]sx?|\{.*\})$/.test(word));
}

/** The position of a program that is named by a common word, which may also be a reporter's name or a package's. */
export function programAt(words: string[], name: RegExp): number {
  const isNoProgram = /^(--[\w-]*(reporter|format(ter)?)|-[RFrft]|i|install|add|brew)$/;
  return words.findIndex((word, index) => name.test(word) && !isNoProgram.test(words[index - 1] ?? ""));
}

/** Whether a word names one file that gets the tests ready, and so must run whichever of them do. */
export function isPreparation(word: string): boolean {
  return /(^|[/._-])(set-?up|prepare|build|generate|fixtures?|helpers?|clean(up)?|teardown|seed)\.\w+["']?$/i.test(
    word,
  );
}

/** The paths that words of a command name, in their order. A word that starts with `!` takes some away. */
export function filesMatching(words: string[], paths: string[]): string[] {
  const globOf = (word: string): string => unquote(word).replace(/^(!?)\.\//, "$1");
  const ignore = words.filter((word) => word.startsWith("!")).map((word) => globOf(word).slice(1));
  const matching = (glob: string): string[] => {
    const matches = glob ? picomatch(glob, { ignore }) : () => false;
    return paths.filter((path) => matches(path));
  };
  const found = words
    .filter((word) => !word.startsWith("!"))
    .flatMap((word) => {
      // To a shell `**` is `*`, and the program sees the word only if nothing matches.
      const byShell = /["']/.test(word) ? [] : matching(globOf(word).replaceAll("**", "*"));
      return byShell.length > 0 ? byShell : matching(globOf(word));
    });
  return [...new Set(found)];
}

/** The files with an extension that words name, one by one or by their folders. Null if there is none. */
export function filesIn(words: string[], extension: string, recurses: boolean, paths: string[]): string[] | null {
  const inside = (folder: string): string => `'${posix.join(unquote(folder), recurses ? "**" : "", `*.${extension}`)}'`;
  const files = filesMatching(
    words.flatMap((word) => [word, inside(word)]),
    paths.toSorted(),
  );
  return files.length > 0 ? files : null;
}

/** The position of a program whose first word, flags aside, is `subcommand`. */
export function subcommandAt(words: string[], program: RegExp, subcommand: string): number {
  const at = words.findIndex((word) => program.test(word));
  return at >= 0 && words.slice(at + 1).find((word) => !word.startsWith("-")) === subcommand ? at : -1;
}
