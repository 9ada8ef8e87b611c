import type { Service } from "../../../domain/outputs/recipe.ts";

/** A kind of server that can stand in for its images. Its shell text finds the program in $SERVER, and its data in ./data. */
export interface Server {
  name: string;
  /** Matches the last part of an image's name, without its tag. */
  images: RegExp;
  port: number;
  /** Names on PATH and patterns of paths, best first. */
  programs(image: Image): string[];
  /** Debian's. */
  packages(image: Image): string[];
  /** Makes ./data as the image would for these variables. */
  create(image: Image, env: Service["env"]): string;
  /** The arguments that serve ./data on a port of loopback. */
  options(port: number, image: Image, env: Service["env"]): string;
  /** The signals that end it with its data whole, and at once. */
  signals: { save: string; discard: string };
  /** What to send on a new connection, and whether the first answer is that of a server that has started. */
  greeting: Buffer;
  isReady(answer: string): boolean;
}

export interface Image {
  /** All but the tag and the digest. */
  path: string;
  name: string;
  tag: string;
}

export function parseImage(text: string): Image {
  const [, path = "", tag = ""] = /^(.*?)(?::([^/:@]*))?(?:@.*)?$/s.exec(text) ?? [];
  return { path, name: `${path.split("/").at(-1)}`, tag };
}
