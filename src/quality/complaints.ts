import { posix } from "node:path";
import { stripVTControlCharacters } from "node:util";

/** What follows a file's name in a complaint, as against a line of progress. */
const POSITION = /^(:\d|\(\d+,|", line \d|:? line \d)/;
const WORDS = /\[warn\]|\b(error|reformat|format|diff)\b/i;
/** Ruff, rustc and Clippy give the place on the line below the complaint. */
const PLACE_BELOW = /^(.*)\r?\n +--> (.*)/gm;
/** ESLint and others name a file once, and list its faults below. */
const LISTED = /^\s+(\d+:\d+|\d+ \|\s*ERROR)\s/;

const SHOWN = { lines: 30, characters: 3_000 };

interface Complaint {
  file: string;
  line: string;
}

function complaintsIn(output: string, files: string[], dir: string): Complaint[] {
  const names = files.flatMap((file) => [file, posix.relative(dir, file)].map((name) => ({ file, name })));
  names.sort((a, b) => b.name.length - a.name.length);
  let heading: string | undefined;
  return stripVTControlCharacters(output)
    .replace(PLACE_BELOW, "$2 $1")
    .split(/\r?\n/)
    .flatMap((line) => {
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

export const listed = (complaints: Complaint[]): string =>
  complaints
    .slice(0, SHOWN.lines)
    .map(({ file, line }) => (line.startsWith(" ") ? file + line : line))
    .join("\n")
    .slice(0, SHOWN.characters);

export const isWarning = ({ line }: Complaint): boolean => /\bwarning\b/i.test(line);

/** What a check says of these files now, and did not say before. Numbers are ignored, since lines move. */
export function newComplaints(outputs: { before: string; after: string }, files: string[], dir: string): Complaint[] {
  const keyOf = ({ file, line }: Complaint): string => `${file} ${line.replace(/[\d\s]+/g, " ")}`;
  const old = complaintsIn(outputs.before, files, dir).map(keyOf);
  return complaintsIn(outputs.after, files, dir).filter((complaint) => {
    const at = old.indexOf(keyOf(complaint));
    if (at >= 0) old.splice(at, 1);
    return at < 0;
  });
}
