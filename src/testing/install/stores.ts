import { link, rename } from "node:fs/promises";
import { join } from "node:path";

/** An archive that would be larger is not made. */
export const MAX_ARCHIVE_BYTES = 2 * 1024 ** 3;

/** Holds archives of what set-up left, by their digest. What it gives is checked, so it need not be trusted. */
export interface InstallStore {
  /** Rejects if it has none. */
  get(digest: string, file: string): Promise<void>;
  /** Absent where the job may not write. */
  put?(digest: string, file: string): Promise<void>;
  /** In a store of one process: the digests, by what each archive was made for. Any step may then add to it. */
  own?: Map<string, string>;
}

/** A store for one process, in a folder that lasts as long. */
export function installsIn(folder: string): InstallStore {
  const pathOf = (digest: string): string => join(folder, `${digest}.tar`);
  return {
    get: (digest, file) => link(pathOf(digest), file),
    put: (digest, file) => rename(file, pathOf(digest)),
    own: new Map(),
  };
}
