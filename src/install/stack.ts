import { SCRIPTS } from "../quality/commands.ts";
import { findProjects } from "../testing/ecosystems/detect.ts";
import { manifestIn } from "../testing/ecosystems/node.ts";
import { type Project, viewOf } from "../testing/ecosystems/project.ts";
import { scriptsOf } from "../testing/install/manifest.ts";
import type { Repository } from "../workspace/git/repository.ts";
import { type SetupStep, setupSteps } from "./toolchain.ts";

/** What a repository is built with. */
export interface Stack {
  /** Such as `Node and Go (in server)`. Empty when nothing is known. */
  name: string;
  hasTests: boolean;
  steps: SetupStep[];
  /** Likely values for the settings under `commands`. */
  commands: Record<string, string>;
  /** The text of the top package.json, whose layout the repository's formatter accepts. */
  manifest: string;
}

const NAMES: Record<Project["kind"], string> = {
  node: "Node",
  python: "Python",
  go: "Go",
  rust: "Rust",
  maven: "Java",
};
const LINTERS: Partial<Record<Project["kind"], string>> = { go: "go vet ./...", rust: "cargo clippy" };

export async function detectStack(repository: Repository, tree: string): Promise<Stack> {
  const view = await viewOf(repository, tree);
  const found = await findProjects(view);
  const tested = found.filter(({ test }) => test);
  const projects = tested.length > 0 ? tested : found;
  const top = projects.find(({ dir }) => dir === ".");
  const commands: Stack["commands"] = { test: top?.test ?? "make test" };
  const scripts = scriptsOf(manifestIn(view, "."));
  for (const [setting, names] of Object.entries(SCRIPTS)) {
    const script = names.find((name) => scripts[name]);
    const command = script ? `npm run ${script}` : setting === "lint" && top && LINTERS[top.kind];
    if (command) commands[setting] = command;
  }
  const names = projects.map(({ kind, dir }) => `${NAMES[kind]}${dir === "." ? "" : ` (in ${dir})`}`);
  return {
    name: new Intl.ListFormat("en").format(names),
    hasTests: tested.length > 0,
    steps: await setupSteps(view, projects),
    commands,
    manifest: (view.texts.get("package.json") ?? "").replaceAll("\r\n", "\n"),
  };
}
