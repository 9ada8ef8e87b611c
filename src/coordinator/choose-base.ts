import { Problem } from "../domain/errors/problem.ts";
import { type Command, optionsOf } from "../pipeline/commands/index.ts";
import type { State } from "../pipeline/state.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { latestBuild } from "./commands.ts";
import type { Host } from "./host.ts";

/** The branch that a command, the build that it continues, or else the settings name. Undefined leaves it to the door. */
export async function chosenBase(host: Host, command: Command, prefix: string): Promise<State["base"] | undefined> {
  const typed = "base" in command ? command.base : undefined;
  const earlier = !typed && optionsOf(command).continueFrom ? await latestBuild(host, prefix) : undefined;
  const continued = earlier?.baseWasChosen ? earlier.base.branch : undefined;
  const name = typed ?? continued ?? (await host.settings()).base;
  if (name === undefined) return undefined;
  const branch = name.replace(/^refs\/heads\//, "");
  const sha = /^dg\//i.test(branch) ? undefined : await host.remote.head(branch);
  if (sha) return { branch, sha };
  const fix =
    (typed ?? continued)
      ? `Name a branch with --base, then give the command ${command.name} again.`
      : `Mend base in ${SETTINGS_PATH}, or name a branch with --base.`;
  throw new Problem("usage", `Nothing was started. ${await unfitness(host, branch)}`, fix);
}

async function unfitness({ remote }: Host, name: string): Promise<string> {
  const shown = `"${name.slice(0, 200)}"`;
  if (/^dg\//i.test(name)) return `${shown} is under dg/, and those branches belong to runs.`;
  const tag = `refs/tags/${name.replace(/^refs\/tags\//, "")}`;
  if ((await remote.refs("refs/tags/*")).has(tag)) return `${shown} is a tag, and a change needs a branch to go to.`;
  const folded = (text: string): string => text.toLowerCase().replace(/^(refs\/heads|origin)\//, "");
  const alike = [...(await remote.branches()).keys()].find((ref) => folded(ref) === folded(name));
  return `There is no branch ${shown}.${alike ? ` Did you mean "${alike.slice("refs/heads/".length)}"?` : ""}`;
}
