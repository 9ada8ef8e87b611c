import type { Unread } from "../domain/outputs/history.ts";
import type { PullTemplate } from "../domain/pull-customs.ts";
import { decode } from "../text/decode.ts";

/** The folders that GitHub looks in, in its order. */
const PLACES = [".github/", "", "docs/"];
const NAME = "pull_request_template";
const SINGLE = /^(\.(md|markdown|txt))?$/;
const IN_FOLDER = /^\/(?!readme\.)[^/]+\.(md|markdown|txt)$/;
const MOST_TEMPLATES = 10;
const MAX_BYTES = 30_000;

/** The template or else the folder of them, in any letter case. `setting` names a file or a folder in their place. */
export function templatePaths(paths: string[], setting?: string): string[] {
  const stems = setting ? [setting.replace(/^\.?\/|\/$/g, "")] : PLACES.map((place) => `${place}${NAME}`);
  const under = (stem: string, rest: RegExp): string[] =>
    paths.filter(
      (path) => path.toLowerCase().startsWith(stem.toLowerCase()) && rest.test(path.slice(stem.length).toLowerCase()),
    );
  const [single] = stems.flatMap((stem) => under(stem, SINGLE));
  if (single) return [single];
  return (stems.map((stem) => under(stem, IN_FOLDER)).find((found) => found.length > 0) ?? []).slice(0, MOST_TEMPLATES);
}

export function readTemplate(path: string, mode: string, bytes: Buffer): PullTemplate | Unread {
  if (!mode.startsWith("100")) return { path, reason: "it is a link" };
  if (bytes.length > MAX_BYTES) return { path, reason: `it is longer than ${MAX_BYTES} bytes` };
  const text = decode(bytes).replace(/\r\n?/g, "\n");
  return text.includes("\0") || text.includes("\ufffd") ? { path, reason: "it is not UTF-8 text" } : { path, text };
}
