import { dump, load } from "js-yaml";
import { z } from "zod";
import { orElse } from "../../domain/errors/or-else.ts";
import type { Toolchain } from "../../domain/outputs/recipe.ts";
import { compareToolchains, type OnMachine, wantedRange } from "./compare.ts";
import { askedFor, KNOWN, type SetupStep } from "./known.ts";

type NamedStep = SetupStep & { name: string };

/** What a runner must do to have a recipe's toolchains and system packages. */
export interface SetUp {
  steps: NamedStep[];
  /** What is not done as the recipe says, for the job's log. */
  notes: string[];
}

/** Debian's rule for a name. apt would take a last `-` as an order to remove the package. */
const PACKAGE = /^[a-z\d][a-z\d+.-]{0,98}[a-z\d+]$/;
// CI may take a package from a source or a release that this runner lacks, and the tests may do without it.
const BY_APT = `read -ra wanted <<< "$PACKAGES"
missing=()
for name in "\${wanted[@]}"; do
  [ "$(dpkg-query --show --showformat='\${db:Status-Status}' "$name" 2>/dev/null)" = installed ] || missing+=("$name")
done
[ \${#missing[@]} -gt 0 ] || exit 0
install() {
  sudo -n env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-remove -o APT::Cmd::Pattern-Only=true -- "$@"
}
sudo -n apt-get update -qq || echo "Some package lists could not be updated."
install "\${missing[@]}" || for name in "\${missing[@]}"; do
  install "$name" || echo "::warning::The package $name could not be installed."
done`;

const Workflow = z.object({
  jobs: z.record(
    z.string(),
    z.object({ steps: z.array(z.object({ uses: z.string().default(""), run: z.coerce.string().default("") })) }),
  ),
});

/** The toolchains that a person's own steps in a workflow set up. */
export function setUpBy(workflow: string): string[] {
  const steps = orElse(() => Object.values(Workflow.parse(load(workflow)).jobs).flatMap(({ steps }) => steps), []);
  return [...KNOWN.keys()].filter((name) => {
    const action = new RegExp(`^[^@]*(/(setup-|install-)|^|/)${name}(-toolchain|/action-setup|-setup)?(-pkgs)?@`, "i");
    const script = new RegExp(`^[^#\\n]*((install|corepack) (.* )?["']?${name}(?![\\w/-])|\\b${name}up )`, "m");
    return steps.some(({ uses, run }) => action.test(uses) || script.test(run));
  });
}

/** The version as its set-up takes it. Undefined if none is stated, or it is none that the set-up could take. */
function checkedVersion(toolchain: Toolchain): string | undefined {
  const [known, range] = [KNOWN.get(toolchain.name), wantedRange(toolchain)];
  if (known?.names?.test(toolchain.version ?? "")) return toolchain.version;
  return known && range && askedFor(known, range);
}

/** Only what the runner lacks is set up. */
export function planSetUp(toolchains: Toolchain[], packages: string[], machine: OnMachine): SetUp {
  const unfit = compareToolchains(toolchains, machine).map(({ toolchain }) => toolchain);
  const steps: NamedStep[] = [];
  const names = new Set(packages.filter((name) => PACKAGE.test(name)));
  const notes = [
    ...packages.filter((name) => !names.has(name)).map((name) => `${JSON.stringify(name)} is no package's name.`),
    ...toolchains.filter(({ name }) => !KNOWN.has(name)).map(({ name }) => `There is no set-up for ${name}.`),
  ];
  for (const [name, known] of KNOWN) {
    const toolchain = toolchains.find((one) => one.name === name);
    if (!toolchain) continue;
    const version = checkedVersion(toolchain);
    // Another Node brings another npm, and only the set-up can tell what a name stands for.
    const isUnsure = version && (!wantedRange(toolchain) || !machine.get(name) || (name === "npm" && steps.length > 0));
    if (known.setUp && toolchain.version && !version && !/^(latest|stable)$/.test(toolchain.version))
      notes.push(`${JSON.stringify(toolchain.version)} is no version of ${name} that can be set up.`);
    if (known.package && !machine.has(name)) names.add(known.package);
    if (known.setUp && (known.isAlwaysSetUp || isUnsure || unfit.includes(toolchain)))
      steps.push({ name: `Set up ${name}${version ? ` ${version}` : ""}`, ...known.setUp(version, toolchain) });
  }
  const list = [...names].join(" ");
  return {
    steps: [...(list ? [{ name: `Install ${list}`, run: BY_APT, env: { PACKAGES: list } }] : []), ...steps],
    notes,
  };
}

/** A runner fetches the actions in a local composite action only when it comes to it, so a job pays for no other. */
export function compositeAction(steps: NamedStep[]): string {
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a workflow's expression
  const script = { shell: "bash", "working-directory": "${{ runner.temp }}" };
  const runs = { using: "composite", steps: steps.map((step) => ({ ...step, ...(step.run && script) })) };
  return dump({ name: "Toolchains", description: "Written by Dev-Genius for this job", runs }, { lineWidth: -1 });
}
