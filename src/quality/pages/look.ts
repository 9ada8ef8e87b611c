import { lstat, readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { IMAGE_LIMITS } from "../../domain/image.ts";
import type { Page } from "../../domain/outputs/pages.ts";
import { parseJson } from "../../testing/report.ts";
import type { Testbed } from "../../testing/testbed.ts";
import { withScratch } from "../../workspace/sandbox/process.ts";
import { browserFolders, withBrowser } from "../browser.ts";
import { describeStart, type ProductRun, runProduct } from "../product.ts";
import probe from "./page-probe.mjs?raw";
import type { Server } from "./servers.ts";

const PNG = Buffer.from("\x89PNG\r\n\x1a\n", "latin1");

const Seen = z.object({
  /** Why it did not load. */
  failure: z.string().optional(),
  /** The target of the action at which the visit stopped. */
  notFound: z.string().optional(),
  errors: z.array(z.string()),
  /** What it asked of other hosts. */
  unreached: z.array(z.string()),
  /** The accessibility tree. */
  outline: z.string().default(""),
});
const Report = z.object({ pages: z.array(Seen).default([]), error: z.string().optional() });

/** A page has a picture if, and only if, it loaded. */
export type Seen = z.infer<typeof Seen> & { picture?: Buffer };

/** What one start of one server showed. */
export interface Look {
  server: Server;
  status: ProductRun["status"];
  /** Why no page was opened. If the `status` is healthy, that is the browser's doing. */
  trouble?: string;
  /** The end of what the server, or its build, printed. */
  output: string;
  pages: Seen[];
}

export interface LookSetting {
  testbed: Testbed;
  startSeconds: number;
}

export const showsAPage = ({ pages }: Look): boolean => pages.some(({ picture }) => picture);

/** Tries the servers in turn, until one `settles` the matter. */
export async function lookAt(
  setting: LookSetting,
  tree: string,
  servers: Server[],
  pages: Page[],
  settles = showsAPage,
): Promise<Look[]> {
  const looks: Look[] = [];
  for (const server of servers) {
    const { build } = server;
    if (looks.some((look) => look.status === "build-failed" && look.server.build === build)) continue;
    const look = await withScratch((folder) => lookOnce(setting, tree, server, pages, folder));
    looks.push(look);
    if (settles(look) || (look.status === "healthy" && look.trouble)) break;
  }
  return looks;
}

async function lookOnce(
  { testbed, startSeconds }: LookSetting,
  tree: string,
  server: Server,
  pages: Page[],
  folder: string,
): Promise<Look> {
  const product = { ...server, pages: [], api: [] };
  const run = await runProduct(testbed, tree, product, {
    startSeconds,
    isGuess: server.isGuess,
    commands: [withBrowser(probe, JSON.stringify({ pages, folder, limits: IMAGE_LIMITS }))],
    readable: browserFolders(),
    writable: [folder],
  });
  const look = { server, status: run.status, output: run.output, pages: [] };
  if (run.status !== "healthy") return { ...look, trouble: describeStart(run, { ...product, start: server.name }) };
  const report = parseJson(Report, `${await leftIn(folder, "seen.json")}`);
  if (report?.pages.length !== pages.length)
    return { ...look, trouble: `The browser did not work. ${report?.error ?? run.commands[0]?.output.slice(-300)}` };
  const withPicture = async (seen: Seen, index: number): Promise<Seen> => {
    const bytes = seen.failure ? undefined : await leftIn(folder, `${index}.png`);
    const isPicture = bytes?.subarray(0, PNG.length).equals(PNG);
    return isPicture ? { ...seen, picture: bytes } : { ...seen, failure: seen.failure ?? "It gave no picture." };
  };
  return { ...look, pages: await Promise.all(report.pages.map(withPicture)) };
}

/** The repository's code could write here too, so a link is not followed. */
async function leftIn(folder: string, name: string): Promise<Buffer | undefined> {
  const path = join(folder, name);
  const stats = await lstat(path).catch(() => undefined);
  return stats?.isFile() && stats.size <= IMAGE_LIMITS.bytes ? readFile(path) : undefined;
}
