import { Problem } from "../domain/errors/problem.ts";
import { SETTINGS_PATH, SETTINGS_PATHS } from "./schema.ts";

export interface SettingsFile {
  path: string;
  /** Null where there is no such file. */
  text: string | null;
}

export type ReadText = (path: string) => Promise<string | null>;

/** The settings file under either of its names. To pick one of two would ignore the other without a word. */
export async function findSettingsFile(read: ReadText): Promise<SettingsFile> {
  const files = await Promise.all(SETTINGS_PATHS.map(async (path) => ({ path, text: await read(path) })));
  const [file, other] = files.filter(({ text }) => text !== null);
  if (file && other)
    throw new Problem(
      "settings",
      `Both ${file.path} and ${other.path} exist.`,
      "Keep the settings in one, and delete the other.",
    );
  return file ?? { path: SETTINGS_PATH, text: null };
}
