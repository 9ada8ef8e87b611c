import { createHash } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { orElse } from "../../../domain/errors/or-else.ts";
import type { Content } from "./lfs.ts";

/** Whether it exists, and no link lies on the way to it from `root`. */
export function isReal(root: string, path: string): boolean {
  return orElse(() => fs.realpathSync(join(root, path)) === join(fs.realpathSync(root), path), false);
}

/** The LFS content that stands in a checkout in place of its pointers. */
export class PlacedFiles {
  private readonly placed = new Map<string, Content & { stamp: string | null }>();

  constructor(private readonly root: string) {}

  /** Forgets, and returns, those that have been touched or are not wanted as they are. */
  release(wanted: ReadonlyMap<string, Content> | undefined): string[] {
    const stale = [...this.placed].flatMap(([path, { oid, stamp }]) =>
      wanted?.get(path)?.oid === oid && this.stampOf(path) === stamp ? [] : path,
    );
    for (const path of stale) this.placed.delete(path);
    return stale;
  }

  /** Writes over the pointers that git has just checked out. Returns their paths. */
  place(wanted: ReadonlyMap<string, Content> | undefined): string[] {
    const fresh = [...(wanted ?? [])].filter(([path]) => !this.placed.has(path) && isReal(this.root, path));
    for (const [path, content] of fresh) {
      const target = join(this.root, path);
      const { mode } = fs.lstatSync(target);
      fs.rmSync(target);
      fs.copyFileSync(content.file, target, fs.constants.COPYFILE_FICLONE);
      fs.chmodSync(target, mode);
      this.placed.set(path, { ...content, stamp: this.stampOf(path) });
    }
    return fresh.map(([path]) => path);
  }

  /** Those that no longer hold their content. One that is gone is not `written`. */
  async altered(): Promise<{ all: string[]; written: string[] }> {
    const [all, written]: [string[], string[]] = [[], []];
    for (const [path, { oid, stamp }] of this.placed) {
      const now = this.stampOf(path);
      if (now === stamp) continue;
      const hash = createHash("sha256");
      if (now) await pipeline(fs.createReadStream(join(this.root, path)), hash);
      if (now && hash.digest("hex") === oid) continue;
      all.push(path);
      if (now) written.push(path);
    }
    return { all, written };
  }

  /** Null unless it is a plain file. */
  private stampOf(path: string): string | null {
    const stats = isReal(this.root, path) ? fs.lstatSync(join(this.root, path)) : null;
    return stats?.isFile() ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : null;
  }
}
