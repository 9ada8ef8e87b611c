import { posix } from "node:path";
import picomatch from "picomatch";
import type { Fields } from "../documents.ts";

/** Who is to be guided. */
export interface Reader {
  /** The files that the work is about. */
  files: string[];
  work: "code" | "review" | "documents";
}

/** When a file of guidance applies, within its folder: always, to files that match, if the reader wants it, or never. */
export type Reach = "always" | "on-request" | "never" | { globs: string[]; atAnyDepth?: boolean };

export interface Format {
  /** Its first group is the folder that it governs. */
  name: RegExp;
  /** Without this it has no front matter, and always applies. */
  reach?(fields: Fields, reader: Reader): Reach;
  /** Written for people: an `@` is a mention, and it gets only the room that is left. */
  forPeople?: true;
}

/** Of two that are as specific, the earlier comes first. */
export const FORMATS: Format[] = [
  { name: /^(.*\/)?AGENTS\.md$/i },
  { name: /^(.*?\/)??(?:\.claude\/)?CLAUDE\.md$/i },
  {
    name: /^(.*\/)?\.claude\/rules\/.+\.md$/,
    reach: ({ paths }) => matching(paths, true) ?? "always",
  },
  { name: /^()\.github\/copilot-instructions\.md$/ },
  {
    name: /^()\.github\/instructions\/.+\.instructions\.md$/,
    reach({ applyTo, excludeAgent = "" }, { work }) {
      const excluded = (work === "review" ? /code-review/ : /(cloud|coding)-agent/).test(`${excludeAgent}`);
      return excluded ? "never" : (matching(applyTo, false) ?? "on-request");
    },
  },
  {
    name: /^(.*\/)?\.cursor\/rules\/.+\.mdc$/,
    reach: ({ alwaysApply, globs, description }) =>
      /^true\b/i.test(`${alwaysApply}`) ? "always" : (matching(globs, true) ?? (description ? "on-request" : "never")),
  },
  { name: /^()\.cursorrules$/ },
  { name: /^()(?:\.github\/|docs\/)?CONTRIBUTING(?:\.(?:md|markdown|rst|adoc|txt))?$/i, forPeople: true },
];

/** The folders of rules, which teams often link to one shared place. */
export const RULES_FOLDER = /(^|\/)(\.(claude|cursor)(\/rules)?|\.github\/instructions)$/;

/** A list, or one string with commas between the globs. A comma in braces belongs to its glob. */
function matching(value: unknown, atAnyDepth: boolean): Reach | undefined {
  const globs = [value ?? []]
    .flat()
    .flatMap((item) => `${item}`.replace(/^\[(\s*["'*].*)\]$/, "$1").match(/(?:\{[^{}]*\}|[^,])+/g) ?? [])
    .map((glob) => glob.replace(/^[\s"']*(\.\/)?|[\s"']+$/g, "").replace(/\/$/, "/**"))
    .filter(Boolean);
  if (globs.length === 0) return undefined;
  return globs.some((glob) => /^\*\*(\/\*)?$/.test(glob)) && !globs.some(isNegated) ? "always" : { globs, atAnyDepth };
}

const isNegated = (glob: string): boolean => glob.startsWith("!");

/** Whether a rule that governs `folder` is about the file. People write a nested rule's globs from either place. */
export function covers({ globs, atAnyDepth }: Exclude<Reach, string>, folder: string, file: string): boolean {
  const fits = (glob: string): boolean => {
    const names = atAnyDepth && !glob.includes("/") ? [posix.basename(file)] : [file, file.slice(folder.length)];
    const pattern = glob.replace(/^\//, "");
    return pattern !== "" && names.some((name) => picomatch.isMatch(name, pattern, { dot: true }));
  };
  const [wanted, unwanted] = [globs.filter((glob) => !isNegated(glob)), globs.filter(isNegated)];
  return file.startsWith(folder) && wanted.some(fits) && !unwanted.some((glob) => fits(glob.slice(1)));
}
