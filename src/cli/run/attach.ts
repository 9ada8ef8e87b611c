import { readFile, stat } from "node:fs/promises";
import { basename } from "node:path";
import { Problem } from "../../domain/errors/problem.ts";
import type { Request } from "../../domain/events.ts";
import { ATTACHED, type Material, NotRead, type StoredImage, TOO_LARGE } from "../../domain/material.ts";
import { withinLimits } from "../../github/read/material/gather.ts";
import { decodeText } from "../../text/decode.ts";
import type { Repository } from "../../workspace/git/repository.ts";
import { storeImage } from "../../workspace/images/store.ts";

const CAUSES: Record<string, string> = { ENOENT: "there is no such file", EACCES: "you may not read it" };
const FIX = `Give --attach a text file, or a PNG, JPEG, GIF or WebP image, of up to ${ATTACHED.megabytes} MB.`;

/** Adds the files of `--attach`. The person is there to mend one that cannot be read, so that is an error. */
export async function withFiles(repository: Repository, request: Request, paths: string[] = []): Promise<Request> {
  if (paths.length === 0) return request;
  const images: StoredImage[] = [];
  const texts: Material[] = [];
  for (const path of new Set(paths)) {
    try {
      const found = await stat(path);
      if (!found.isFile()) throw new NotRead("it is not a file");
      if (found.size > ATTACHED.megabytes * 2 ** 20) throw new NotRead(TOO_LARGE);
      if (found.size === 0) throw new NotRead("it is empty");
      const [source, bytes] = [basename(path), await readFile(path)];
      const text = /\.(png|jpe?g|gif|webp)$/i.test(path) ? null : decodeText(bytes);
      if (text === null) images.push(await storeImage(repository, images, source, bytes));
      else texts.push({ kind: "attachment", source, text });
    } catch (error) {
      const { code = "", message } = error as NodeJS.ErrnoException;
      throw new Problem("usage", `${path} cannot be attached: ${CAUSES[code] ?? message}.`, FIX);
    }
  }
  const readings = texts.map((material) => ({ material, omissions: [] }));
  return { ...request, ...withinLimits(request, readings), images };
}
