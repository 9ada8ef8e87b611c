import { mkdir } from "node:fs/promises";
import { join } from "node:path";

/** Like `mkdtemp`, but with the first free number. Installed files hold their own paths, so those must come again. */
export async function takeFolder(parent: string, name: string): Promise<string> {
  for (let number = 1; ; number++) {
    const folder = join(parent, `${name}-${number}`);
    try {
      await mkdir(folder, { mode: 0o700 });
      return folder;
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "EEXIST") throw error;
    }
  }
}
