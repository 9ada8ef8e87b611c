import { posix } from "node:path";
import { parse } from "smol-toml";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import type { Toolchain } from "../../domain/outputs/recipe.ts";
import type { View } from "../view.ts";

/** What a manifest says of a toolchain. */
export interface Stated {
  file?: string;
  version?: string | undefined;
}

const MISE_FILES = ["mise.toml", ".mise.toml", ".config/mise.toml"];
/** What asdf calls them. */
const OTHER_NAMES: Record<string, string> = { node: "nodejs", go: "golang", dotnet: "dotnet-core" };
const NO_VERSION = /^(system$|ref:|path:)/;

const MiseVersion = z.union([z.string(), z.object({ version: z.string() }).transform(({ version }) => version)]);
const MiseFile = z.object({ tools: z.record(z.string(), z.unknown()) });

/** The files of these names in `dir` and above it, nearest first, each with its text. */
export async function nearestFiles(view: View, dir: string, names: string[]): Promise<[path: string, text: string][]> {
  const paths = names.map((name) => posix.join(dir, name)).filter((path) => view.files.has(path));
  const texts = paths.length > 0 ? await view.read((path) => paths.includes(path)) : null;
  return [
    ...paths.map((path): [string, string] => [path, (texts?.get(path) ?? "").replace(/^\uFEFF|\r/g, "")]),
    ...(dir === "." ? [] : await nearestFiles(view, posix.dirname(dir), names)),
  ];
}

function versionIn(path: string, text: string, name: string): string | undefined {
  const names = [name, OTHER_NAMES[name] ?? name];
  if (path.endsWith(".toml")) {
    const tools = orElse(() => MiseFile.parse(parse(text)).tools, {});
    return MiseVersion.safeParse(names.flatMap((one) => tools[one] ?? [])[0]).data;
  }
  const lines = text.split("\n").flatMap((line) => line.replace(/#.*/, "").trim() || []);
  if (!/\.(tool-versions|sdkmanrc)$/.test(path)) return lines[0];
  return lines.map((line) => line.split(/[\s=]+/)).find(([tool = ""]) => names.includes(tool))?.[1];
}

/**
 * A toolchain at the version in the nearest version file: one of `ownFiles`, `.<name>-version`, or that of asdf, mise
 * or SDKMAN. With none, it is as its manifest states it.
 */
export async function toolchainOf(
  view: View,
  dir: string,
  name: string,
  { file, version }: Stated,
  ownFiles: string[] = [],
): Promise<Toolchain> {
  const names = [...ownFiles, `.${name}-version`, ".tool-versions", ...MISE_FILES, ".sdkmanrc"];
  for (const [path, text] of await nearestFiles(view, dir, names)) {
    const found = versionIn(path, text, name)?.replace(new RegExp(`^(v|${name}-)(?=\\d)`), "");
    if (found && !NO_VERSION.test(found)) return { name, version: found, source: { kind: "manifest", file: path } };
  }
  return { name, version, source: { kind: "manifest", file } };
}
