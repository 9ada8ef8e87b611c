import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join } from "node:path";
import { orElse } from "../../domain/errors/or-else.ts";

export type Link = [path: string, target: string];

/** A program, and every symbolic link on the way to it. */
export interface LinkedProgram {
  file: string;
  links: Link[];
}

/** As many as Linux follows. */
const MOST_LINKS = 40;

/** The programs that the links in `folder` lead to. What is missing or closed to this user holds none for it. */
export function linkedPrograms(folder: string): LinkedProgram[] {
  return orElse(() => readdirSync(folder, { withFileTypes: true }), [])
    .filter((entry) => entry.isSymbolicLink())
    .flatMap(({ name }) => orElse(() => follow(folder, [name], []), []));
}

function follow(reached: string, [name, ...rest]: string[], links: Link[]): LinkedProgram[] {
  if (name === undefined || links.length > MOST_LINKS) return [];
  const path = join(reached, name);
  const stats = lstatSync(path);
  if (stats.isSymbolicLink()) {
    const target = readlinkSync(path);
    const start = isAbsolute(target) ? "/" : dirname(path);
    return follow(start, [...target.split("/"), ...rest], [...links, [path, target]]);
  }
  if (rest.length > 0) return follow(path, rest, links);
  return stats.isFile() && stats.mode & 0o111 ? [{ file: path, links }] : [];
}
