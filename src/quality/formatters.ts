import { posix } from "node:path";
import { orElse } from "../domain/errors/or-else.ts";
import { fromProgram, startOf } from "../testing/script.ts";

/** How a tool is told to write what it would otherwise only check. */
interface Form {
  /** Matches the command from its program on. */
  tool: RegExp;
  drop?: RegExp;
  /** Put in place of the first word that matches. */
  swap?: [RegExp, string];
  /** Put after the program, or after the swapped word. */
  add?: string;
}

const CHECKING = /^--(check(-only|-formatted)?|diff|dry-run|test|verify-no-changes|list-different|write|fix)$/;
const NOTHING = /(?!)/;

const FORMS: Form[] = [
  { tool: /^(prettier|oxfmt) /, drop: /^-[clw]$/, add: "--write" },
  { tool: /^oxfmt$/ },
  { tool: /^biome format\b/, swap: [/^format$/, "format"], add: "--write" },
  { tool: /^biome (ci|check)\b/, swap: [/^(ci|check)$/, "check"], add: "--write --linter-enabled=false" },
  { tool: /^dprint (check|fmt)\b/, swap: [/^check$/, "fmt"] },
  { tool: /^(ruff format|black|isort)( |$)/, drop: /^-c$/ },
  {
    tool: /^(cargo (\+\S+ )?fmt|rustfmt|(go|deno|zig|terraform|tofu) fmt|(dotnet|mix) format|pint|stylua)( |$)/,
    drop: /^-(check|diff)$/,
  },
  { tool: /^(gofmt|gofumpt|goimports|shfmt) /, drop: /^-[dlw]$/, add: "-w" },
  { tool: /^clang-format\S* /, drop: /^(-n|-i|--?Werror)$/, add: "-i" },
  { tool: /^php-cs-fixer(\.phar)? (fix|check)\b/, swap: [/^check$/, "fix"] },
  { tool: /^phpcs( |$)/, swap: [/^(.*)phpcs$/, "$1phpcbf"] },
  { tool: /^rubocop( |$)/, drop: /^(-P|--parallel)$/, add: "--fix-layout" },
  { tool: /^(standard(rb)?|xo)( |$)/, add: "--fix" },
  { tool: /spotlessCheck( |$)/, swap: [/spotlessCheck$/, "spotlessApply"] },
  { tool: / spotless:check( |$)/, swap: [/^spotless:check$/, "spotless:apply"] },
];

/** ESLint is the formatter only where the project has rules of layout, and no other formatter. */
const ESLINT: Form = { tool: /^eslint( |$)/, add: "--fix --fix-type layout" };
export const LAYOUT_RULES =
  /"(@stylistic\/[^"]+|eslint-plugin-prettier|@antfu\/eslint-config|neostandard|eslint-config-(standard|airbnb|xo|google)[^"]*)"/;

function written(words: string[], forms: Form[]): string | undefined {
  const [program = "", ...rest] = fromProgram(words);
  const form = forms.find(({ tool }) => tool.test([posix.basename(program), ...rest].join(" ")));
  if (!form) return undefined;
  const { drop = NOTHING, swap: [from, to] = [NOTHING, ""], add } = form;
  const before = words.slice(0, startOf(words));
  const own = words.slice(before.length).filter((word) => !CHECKING.test(word) && !drop.test(word));
  const at = Math.max(
    0,
    own.findIndex((word) => from.test(word)),
  );
  own.splice(at, 1, `${own[at]}`.replace(from, to), ...(add ? [add] : []));
  // What fed it the names of files is gone.
  const isFed = before.includes("xargs");
  return [...(isFed ? [] : before), ...own, ...(isFed ? ["."] : [])].join(" ").replace(/ --$/, "");
}

/** The command that mends what this one checks, if it starts a known formatter. */
export const formatterOf = (words: string[]): string | undefined => written(words, FORMS);
export const eslintFixOf = (words: string[]): string | undefined => written(words, [ESLINT]);

const OWN_FILE =
  /^\.?(editorconfig|prettier(rc|ignore|\.config)|biome\.json|dprint\.json|oxfmtrc|ruff\.toml|isort\.cfg|rustfmt\.toml|rubocop\.yml|standard\.yml|php-cs-fixer|phpcs\.xml|pint\.json|clang-format|stylua\.toml|formatter\.exs|eslint(rc|ignore|\.config))/;
const SECTIONS = /^\[(tool[.:])?(ruff|black|isort)\b.*(\r?\n(?!\[).*)*/gm;

export const mayHoldSettings = (path: string): boolean =>
  OWN_FILE.test(posix.basename(path)) || /(^|\/)(package\.json|pyproject\.toml|setup\.cfg)$/.test(path);

/** What a file says to formatters. */
export function settingsIn(path: string, text: string | null): string {
  if (OWN_FILE.test(posix.basename(path))) return `${text}`;
  if (!path.endsWith(".json")) return `${text?.match(SECTIONS)?.map((section) => section.trim()) ?? ""}`;
  const manifest = Object(orElse(() => JSON.parse(`${text}`.trim()), null));
  const isAbout = ([name]: [string, unknown]): boolean =>
    /prettier|format|fmt|fix|^(eslintConfig|xo|standard)$/.test(name);
  return JSON.stringify([...Object.entries(manifest), ...Object.entries(Object(manifest.scripts))].filter(isAbout));
}
