import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { closeNetwork } from "../testing/install/installer.ts";
import { installTree } from "../testing/install/trees.ts";
import { openTestbed, type TestbedOptions } from "../testing/open-testbed.ts";
import type { Testbed } from "../testing/testbed.ts";
import type { ShellConfig } from "../workspace/sandbox/sandbox.ts";
import type { Shell } from "../workspace/sandbox/shell.ts";

/** What the steps of a revision share in one job: an install, the HOME that it filled, and the judged runs. */
export interface Bench {
  folder: string;
  kept?: { testbed: Testbed; tree: string; scratch: string } & Required<Pick<TestbedOptions, "installs" | "runs">>;
}

/** A testbed on the bench's install if that fits the head, and else on a new one that takes its place. */
export async function openOnBench(
  bench: Bench,
  options: Omit<TestbedOptions, "shell" | "scratch">,
  openShell: (config?: Partial<ShellConfig>) => Promise<Shell>,
): Promise<Testbed> {
  const treeFor = (testbed: Testbed): Promise<string> =>
    installTree(options.repository, testbed, options.base, options.head);
  const { kept: earlier } = bench;
  const kept = earlier?.installs.size && earlier.tree === (await treeFor(earlier.testbed)) ? earlier : undefined;
  const { installs, runs } = kept ?? { installs: new Map(), runs: new Map() };
  const scratch = kept?.scratch ?? (await mkdtemp(join(bench.folder, "install-")));
  const shell = await openShell({ home: join(scratch, "home") });
  // The change has had that HOME, so whatever still needs the network gets another.
  if (kept) closeNetwork(shell);
  const registryShell = kept && (() => openShell());
  const testbed = await openTestbed({ ...options, shell, scratch, installs, runs, registryShell });
  bench.kept = { testbed, tree: kept?.tree ?? (await treeFor(testbed)), scratch, installs, runs };
  return testbed;
}
