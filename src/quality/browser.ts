import { existsSync } from "node:fs";
import { quote } from "../testing/script.ts";
import { withScratch } from "../workspace/sandbox/process.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";
import { ownProgram } from "./product.ts";

export const NO_BROWSER =
  "Neither Chromium nor Chrome is installed. Put one on PATH, or set CHROME_PATH in sandbox.env.";

/** Where Chrome's Linux package lives. The command on PATH is only a link to it. */
const CHROME = "/opt/google/chrome";
const NAMES = [
  "chromium",
  "google-chrome",
  "chromium-browser",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];
const FIND = ['"$CHROME_PATH"', ...NAMES.map(quote)].map((name) => `command -v ${name}`).join(" || ");
// Chromium will not start as root with its own sandbox.
const FLAGS =
  '--headless --disable-gpu --disable-quic --disable-dev-shm-usage$([ "$UID" != 0 ] || echo " --no-sandbox")';

/** What a command must see to start the browser. */
export function browserFolders(): string[] {
  return [CHROME].filter((path) => existsSync(path));
}

/** Runs a program of ours with the browser in $CHROME_PATH, which is empty if there is none, and its $CHROME_FLAGS. */
export function withBrowser(source: string, ...args: string[]): string {
  return `CHROME_PATH=$(${FIND}) CHROME_FLAGS="${FLAGS}" ${ownProgram(source, ...args)}`;
}

export async function hasBrowser(shell: Shell): Promise<boolean> {
  const options = { seconds: 60, readable: browserFolders(), servicesOnDemand: true };
  return (await withScratch((root) => shell.run(FIND, { ...options, root }))).exitCode === 0;
}
