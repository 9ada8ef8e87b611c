import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";

/** What follows a file's name in a complaint, as against a line of progress. */
const POSITION = /^(:\d|\(\d+,|", line \d|:? line \d)/;
const WORDS = /\[warn\]|\b(error|reformat|format|diff)\b/i;
/** Ruff, rustc and Clippy give the place on the line below the complaint. */
const PLACE_BELOW = /^(.*)\r?\n +--> (.*)/gm;
/** ESLint and others name a file once, and list its faults below. */
const LISTED = /^\s+(\d+:\d+|\d+ \|\s*ERROR)\s/;

function complaintsIn(output: string, files: string[], dir: string): { file: string; line: string }[] {
  const names = files.flatMap((file) => [file, posix.relative(dir, file)].map((name) => ({ file, name })));
  names.sort((a, b) => b.name.length - a.name.length);
  let heading: string | undefined;
  return stripVTControlCharacters(output)
    .replace(PLACE_BELOW, "$2 $1")
    .split(/\r?\n/)
    .flatMap((line) => {
      if (/\bwarning\b/i.test(line)) return [];
      if (LISTED.test(line)) return heading ? { file: heading, line } : [];
      for (const { file, name } of names) {
        const at = line.indexOf(name);
        const [before, after] = [line.slice(0, at), line.slice(at + name.length)];
        if (at < 0 || !/(^|[\s"'([])(\.\/|\/\S*\/)?$/.test(before) || /^[\w/]|^\.\w/.test(after)) continue;
        heading = file;
        return POSITION.test(after) || WORDS.test(before + after) || line === name ? { file, line } : [];
      }
      if (/^\S*\.\w+$/.test(line)) heading = undefined;
      return [];
    });
}

/** What a check says of these files now, and did not say before. Numbers are ignored, since lines move. */
export function newComplaints(
  outputs: { before: string; after: string },
  files: string[],
  dir: string,
): { file: string; line: string }[] {
  const keyOf = ({ file, line }: { file: string; line: string }): string => `${file} ${line.replace(/[\d\s]+/g, " ")}`;
  const old = complaintsIn(outputs.before, files, dir).map(keyOf);
  return complaintsIn(outputs.after, files, dir).filter((complaint) => {
    const at = old.indexOf(keyOf(complaint));
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}
