import type { z } from "zod";
import { Problem } from "../domain/errors/problem.ts";
import { firstOf } from "../text/wording.ts";
import { TIERS } from "./experts.ts";
import { findSettingsFile, type ReadText } from "./file.ts";
import { KNOWN_PRICES, splitModelId } from "./prices.ts";
import { SETTINGS_PATH, Settings } from "./schema.ts";
import { nearest, shortened, tidy } from "./tidy.ts";
import { readYaml } from "./yaml.ts";

const MAX_LISTED = 50;

const KINDS: Record<string, string> = {
  number: "a number, such as 5 or 2.5",
  int: "a whole number",
  boolean: "true or false",
  string: "text",
  array: "a list, such as [a, b]",
  object: "a section of indented keys",
  record: "a section of indented keys",
};

interface Format<T> {
  path: string;
  schema: z.ZodType<T>;
  fix: string;
  /** The mistakes that the schema cannot see. */
  more?(tidied: object): string[];
}

/** Reads the settings file, or gives the defaults for null. */
export function parseSettings(text: string | null, path = SETTINGS_PATH): Settings {
  const fix = "Correct the file. Every setting is optional, so a line can also be removed.";
  return parseFile(text ?? "", { path, schema: Settings, fix, more: unpricedModels });
}

/** The settings among the files that `read` gives. */
export async function loadSettings(read: ReadText): Promise<Settings> {
  const { text, path } = await findSettingsFile(read);
  return parseSettings(text, path);
}

/** Reads YAML as people type it. One Problem names everything that is wrong. */
export function parseFile<T>(text: string, { path, schema, fix, more }: Format<T>): T {
  const mistakes: string[] = [];
  const tidied = tidy(readYaml(text, path), schema, [], { root: schema, mistakes }) ?? {};
  const result = schema.safeParse(tidied, { reportInput: true });
  const all = [...mistakes, ...(result.error?.issues.map(describe) ?? []), ...(more?.(tidied) ?? [])];
  if (result.success && all.length === 0) return result.data;

  throw new Problem("settings", `${path}:${all.length > 1 ? "\n" : " "}${firstOf(all, MAX_LISTED).join("\n")}`, fix);
}

function describe(issue: z.core.$ZodIssue): string {
  const place = shortened(issue.path.join(".")) || "The file";
  if (issue.code === "invalid_key" && issue.path.length === 2 && issue.path[0] === "mcp")
    return `${place} is not a name for a server. Use up to 24 letters, digits and single dashes.`;
  if (issue.code === "invalid_key") return `${place} is not a variable name. Use letters, digits and underscores.`;
  if (issue.input === undefined || issue.input === null)
    return `${place} is missing. It must be ${expectation(issue)}.`;
  const options = issue.code === "invalid_value" ? issue.values.map(String) : [];
  const meant = options.length > 0 && typeof issue.input === "string" && nearest(issue.input, options);
  const found = shortened(JSON.stringify(issue.input));
  return `${place} is ${found}, but must be ${expectation(issue)}.${meant ? ` Did you mean ${meant}?` : ""}`;
}

function expectation(issue: z.core.$ZodIssue): string {
  switch (issue.code) {
    case "invalid_type":
      return KINDS[issue.expected] ?? issue.expected;
    case "invalid_value":
      return `one of ${issue.values.join(", ")}`;
    case "too_small":
      return issue.origin === "string" ? "some text" : `${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `at most ${issue.maximum}`;
    default:
      return issue.message;
  }
}

/** Without a price, spending on a model could not be capped. */
function unpricedModels(tidied: { models?: unknown; prices?: unknown }): string[] {
  const models = Settings.shape.models.safeParse(tidied.models).data;
  const priced = Object.keys(Object.assign({}, KNOWN_PRICES, tidied.prices));
  return TIERS.flatMap((tier) => {
    const model = models?.[tier];
    if (!model || priced.includes(model) || priced.includes(splitModelId(model).model)) return [];
    const meant = nearest(model, priced);
    const advice = `${meant ? `Did you mean ${meant}? If not, add` : "Add"} its price under prices.`;
    return [`models.${tier} is ${shortened(model)}, which has no price. ${advice}`];
  });
}
