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
