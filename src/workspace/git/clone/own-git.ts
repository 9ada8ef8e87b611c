import { constants } from "node:fs";
import { copyFile, link, mkdir, readdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeTree } from "../../remove.ts";
import type { Repository } from "../repository.ts";
import type { Parts } from "./clone.ts";

/** Without a sandbox, a release script under test could push with a person's own keys. */
const NO_PUSH = "pushurl = /dev/null";

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

async function configFor(format: string, { url, submodules }: Partial<Parts>): Promise<string> {
  const lines = ["[core]", "bare = false", `repositoryformatversion = ${format === "sha1" ? 0 : 1}`];
  if (format !== "sha1") lines.push("[extensions]", `objectformat = ${format}`);
  if (url)
    lines.push('[remote "origin"]', `url = ${quoted(url)}`, NO_PUSH, "fetch = +refs/heads/*:refs/remotes/origin/*");
  for (const [path, { name, clone }] of submodules ?? [])
    lines.push(`[submodule ${quoted(name)}]`, "active = true", `url = ${quoted((await clone.url()) ?? `./${path}`)}`);
  return lines.map((line) => (line.startsWith("[") ? `${line}\n` : `\t${line}\n`)).join("");
}

/**
 * Writes a checkout's `.git`, by hand, which saves three processes for every test run. Its HEAD is the base, or one
 * commit on top of that. `index` is copied.
 */
export async function writeOwnGit(
  repository: Repository,
  treeish: string,
  own: string,
  index: string,
  parts: Partial<Parts> = { branch: "main" },
): Promise<void> {
  const { history, branch, url } = parts;
  const packs = join(own, "objects/pack");
  removeTree(own);
  for (const folder of ["objects/pack", "refs/heads", "refs/tags", "hooks", "info"])
    await mkdir(join(own, folder), { recursive: true });
  const isBase = history && (await repository.treeOf(treeish)) === (await repository.treeOf(history.commit));
  const head = isBase ? history.commit : await repository.rootCommit(treeish, history?.commit);
  const refs = [
    ...(branch ? [[`refs/heads/${branch}`, head]] : []),
    ...(branch && history && url ? [[`refs/remotes/origin/${branch}`, history.commit]] : []),
    ...(history?.tags ?? []),
  ];
  const files = {
    config: await configFor(repository.format, parts),
    HEAD: branch ? `ref: refs/heads/${branch}\n` : `${head}\n`,
    // The .NET SDK refuses the file without git's heading.
    "packed-refs": ["# pack-refs with: \n", ...refs.map(([ref, object]) => `${object} ${ref}\n`)].join(""),
    shallow: history?.shallow.map((commit) => `${commit}\n`).join(""),
  };
  for (const [name, text] of Object.entries(files)) if (text) await writeFile(join(own, name), text);
  await copyFile(index, join(own, "index"));
  for (const name of history ? await readdir(history.folder) : []) {
    const [from, to] = [join(`${history?.folder}`, name), join(packs, name)];
    const copy = (): Promise<void> => copyFile(from, to, constants.COPYFILE_FICLONE);
    // A submodule's .git is not read-only in the sandbox, so it shares no file with another checkout.
    await (branch ? link(from, to).catch(copy) : copy());
  }
  if (isBase) return;
  const input = `${head}\n${history ? `^${history.commit}\n` : ""}`;
  await repository.git(["pack-objects", "--quiet", "--revs", "--window=0", join(packs, "pack")], { input });
}
