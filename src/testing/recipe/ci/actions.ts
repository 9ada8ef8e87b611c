import { posix } from "node:path";
import type { Toolchain } from "../../../domain/outputs/recipe.ts";

type Inputs = Record<string, string>;
type Tool = Omit<Toolchain, "source">;

/** The action, the program that it sets up, and the files that it reads when it is told no version. */
const TOOLCHAINS: [action: RegExp, name: string, files?: string[]][] = [
  [/\/setup-node$/, "node"],
  [/\/setup-python$|^deadsnakes\/action$/, "python", [".python-version"]],
  [/\/setup-go$/, "go"],
  [/\/setup-java$/, "java", [".java-version"]],
  [/\/setup-dotnet$/, "dotnet", ["global.json"]],
  [/\/setup-ruby(-pkgs)?$/, "ruby", [".ruby-version", ".tool-versions", "mise.toml"]],
  [/\/setup-php$/, "php", [".php-version"]],
  [/\/setup-bun$/, "bun"],
  [/\/setup-deno$/, "deno"],
  [/\/setup-(cached-)?uv$/, "uv"],
  [/\/setup-pdm$/, "pdm"],
  [/\/(install|actions|setup)-poetry$/, "poetry"],
  [/^pnpm\/(action-)?setup$/, "pnpm"],
  [/\/(setup-)?rust-toolchain$|^actions-rs\/toolchain$/, "rust", ["rust-toolchain.toml", "rust-toolchain"]],
  [/\/setup-just$/, "just"],
  [/\/(actions-)?setup-perl$/, "perl"],
  [/\/(actions-setup|get)-cmake$/, "cmake"],
];
const OTHER_NAMES: Record<string, string> = { nodejs: "node", golang: "go" };

/** The action, and the command that it runs. */
const WRAPPERS: [action: RegExp, command: (inputs: Inputs) => string | undefined][] = [
  [/^nick-(fields|invision)\/retry$|\/wretry\.action$/, ({ command }) => command],
  [/\/(xvfb-action|setup-xvfb|headless-gui)$/, ({ run }) => run],
  [/^actions-rs\/cargo$|\/rs-cargo$/, ({ command, args = "" }) => `cargo ${command} ${args}`],
  [
    /\/gradle-(build|command)-action$/,
    (inputs) => inputs.arguments && `./gradlew ${inputs.arguments.replace(/\s+/g, " ")}`,
  ],
  [/^borales\/actions-yarn$/, ({ cmd }) => `yarn ${cmd}`],
  [/\/codeclimate-action$/, ({ coverageCommand }) => coverageCommand],
  [/\/cache-apt-pkgs-action$/, ({ packages = "" }) => `apt-get install ${packages.replace(/\s+/g, " ")}`],
];

/** These serve CI alone, or do what is done here anyway. */
const NEEDLESS =
  /checkout|cache|upload-|codecov|coveralls|coverage|harden-runner|-reporter?$|test-results?|paths-filter|changed-files|wrapper-validation|setup-gradle|gradle-build-action|(npm|composer|yarn)-install/;

export const isNeedless = (action: string): boolean => NEEDLESS.test(action);

export function commandOf(action: string, inputs: Inputs): string | undefined {
  return WRAPPERS.find(([pattern]) => pattern.test(action))?.[1](inputs);
}

/** The toolchain that a job's container is the official image of. */
export function toolsOfImage(image: string): Tool[] {
  const [, name, version] = /^(node|python|ruby|golang|rust|php|perl)(?::(\d[\d.]*)?.*)?$/.exec(image) ?? [];
  return name ? [{ name: OTHER_NAMES[name] ?? name, ...(version && { version }) }] : [];
}

/** The tools that `.tool-versions` or mise's settings list. */
function listed(text = ""): Tool[] {
  const tools = /^\[/m.test(text) ? (/^\[tools\]([\s\S]*?)(?=^\[|(?![\s\S]))/m.exec(text)?.[1] ?? "") : text;
  return [...tools.matchAll(/^([a-z]+)(?:[ \t]*=[^"'\n]*["']|[ \t]+)([^\s"']+)/gm)].map(([, name = "", version]) => ({
    name: OTHER_NAMES[name] ?? name,
    version,
  }));
}

function versionIn(file: string, text: string, name: string): string | undefined {
  const patterns: Record<string, RegExp[]> = {
    "package.json": [
      new RegExp(`"(?:volta|engines)"\\s*:\\s*\\{[^}]*?"${name}"\\s*:\\s*"([^"]+)`),
      new RegExp(`"${name}@([^"+]+)`),
    ],
    "go.mod": [/^toolchain go(\S+)/m, /^go (\S+)/m],
    "go.work": [/^go (\S+)/m],
    "global.json": [/"version"\s*:\s*"([^"]+)/],
    "pyproject.toml": [/^(?:requires-)?python\s*=\s*["']([^"']+)/m],
    "rust-toolchain.toml": [/^channel\s*=\s*["']([^"']+)/m],
  };
  if (/tool-versions|mise\.toml/.test(file)) return listed(text).find((tool) => tool.name === name)?.version;
  const plain = [/^channel\s*=\s*["']([^"']+)/m, /^\s*(?:v(?=\d)|ruby-)?([^\s#[]\S*)/m];
  return (patterns[posix.basename(file)] ?? plain).map((pattern) => pattern.exec(text)?.[1]).find(Boolean);
}

/** What an action puts on the machine. `read` gives a file's text. Empty for any other action. */
export function toolsOf(uses: string, inputs: Inputs, read: (path: string) => string | undefined): Tool[] {
  const [action = "", ref = ""] = uses.toLowerCase().split("@");
  if (/\/mise-action$|^asdf-vm\//.test(action))
    return [".tool-versions", "mise.toml", ".mise.toml"].flatMap((file) => listed(read(file)));
  const [, name, usual = []] = TOOLCHAINS.find(([pattern]) => pattern.test(action)) ?? [];
  if (!name) return [];
  // Of several versions, the last is the one on PATH.
  const given = (inputs[`${name}-version`] || inputs.version || inputs.toolchain)?.trim().split("\n").at(-1)?.trim();
  const byRef = action.startsWith("dtolnay/") && /^(stable|beta|nightly.*|\d+\.[\d.]+)$/.test(ref) ? ref : undefined;
  const named = inputs[`${name}-version-file`] || inputs["global-json-file"] || (given?.startsWith(".") && given);
  const fromFile = (named ? [named] : usual).map((file) => versionIn(file, read(file) ?? "", name)).find(Boolean);
  const version = (given && !/^(\.|default$)/.test(given) ? given : undefined) ?? byRef ?? fromFile;
  const python = name !== "python" && inputs["python-version"];
  return [
    { name, ...(version && { version }), ...(inputs.distribution && { distribution: inputs.distribution }) },
    ...(python ? [{ name: "python", version: python }] : []),
  ];
}
