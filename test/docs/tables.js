import { load } from "js-yaml";
import { markdownTable } from "markdown-table";
import { z } from "zod";
import { createProgram } from "../../src/cli/program.ts";
import { commandOfLabel } from "../../src/github/read/commands/parse-command.ts";
import { LABELS } from "../../src/install/github/labels.ts";
import { COMMANDS } from "../../src/pipeline/commands/index.ts";
import { USUAL } from "../../src/settings/experts.ts";
import { Settings } from "../../src/settings/schema.ts";
import { read } from "./pages.js";

const code = (text) => `\`${text}\``;
const words = (...parts) => parts.filter(Boolean).join(" ");
const either = (values) => values.map(code).join(", ");
const sentence = (text) => text.replace(/^./, (first) => first.toUpperCase()).replace(/\.$/, "");

/** Outside a code span, `<run>` would be taken for HTML. */
const escaped = (cell) =>
  cell.replace(/`[^`]*`|</g, (found) => (found === "<" ? "&lt;" : found)).replaceAll("|", "\\|");

const table = (header, rows) =>
  markdownTable([header, ...rows.map((row) => row.map(escaped))], { alignDelimiters: false });

const comments = () =>
  table(
    ["Comment", "Effect"],
    Object.entries(COMMANDS).map(([name, { syntax, help }]) => [code(words("/dg", name, syntax)), help]),
  );

const labels = () =>
  table(
    ["Label", "Same as", "Meaning"],
    LABELS.map(({ name, description }) => [
      code(name),
      commandOfLabel(name) ? code(`/dg ${commandOfLabel(name).name}`) : "",
      description,
    ]),
  );

const buildOptions = () =>
  table(
    ["Option", "Effect"],
    COMMANDS.build.options.map(({ flag, choices, value, effect }) => [
      code(words(`--${flag}`, choices?.join("|") ?? (value && `<${value}>`))),
      effect,
    ]),
  );

const cliCommands = () =>
  table(
    ["Command", "Options", "Effect"],
    createProgram().commands.map((command) => [
      code(words("dg", command.name(), command.usage().replace("[options]", "").trim())),
      command.options.map(({ long }) => code(long)).join(" "),
      command.description(),
    ]),
  );

/** An option that means the same for several commands has one row. */
function cliOptions() {
  const program = createProgram();
  const rows = new Map();
  for (const command of program.commands)
    for (const option of command.options) {
      const meaning = sentence(program.createHelp().optionDescription(option));
      const key = option.flags + meaning;
      rows.set(key, { option, meaning, names: [...(rows.get(key)?.names ?? []), command.name()] });
    }
  return table(
    ["Option", "Of", "Meaning"],
    [...rows.values()].map(({ option, meaning, names }) => [
      code(option.flags),
      names.length > 3 ? `${names.length} commands` : either(names),
      option.mandatory ? `Required. ${meaning}` : meaning,
    ]),
  );
}

const settingsSchema = () => z.toJSONSchema(Settings, { io: "input" });

function allowed(schema) {
  const choices = schema.enum ?? schema.items?.enum;
  if (choices) return `${schema.items ? "Any" : "One"} of ${either(choices)}`;
  return schema.maximum < Number.MAX_SAFE_INTEGER ? `At most ${schema.maximum}` : "";
}

function shownDefault(value) {
  if (value === undefined || /^(\[\]|\{\})$/.test(JSON.stringify(value))) return "";
  return code(typeof value === "object" ? JSON.stringify(value) : value);
}

function settingRows(schema, path, required) {
  const named = schema.additionalProperties?.properties && schema.additionalProperties;
  const children = named ? [["<name>", named]] : Object.entries(schema.properties ?? {});
  const below = children.flatMap(([key, child]) => settingRows(child, [...path, key], schema.required?.includes(key)));
  // A section that is always there needs no row of its own.
  if (path.length === 0 || path.at(-1) === "<name>" || (schema.properties && schema.default)) return below;
  if (!schema.description) throw new Error(`The setting ${path.join(".")} needs a .describe().`);
  const meaning = [sentence(schema.description), allowed(schema)].filter(Boolean).join(". ");
  return [[code(path.join(".")), required ? "required" : shownDefault(schema.default), meaning], ...below];
}

function settings() {
  const { properties, ...schema } = settingsSchema();
  const { experts, ...others } = properties;
  const [anyExpert] = Object.values(experts.properties);
  const expertRows = Object.entries(anyExpert.properties).flatMap(([key, field]) =>
    settingRows(field, ["experts", "<name>", key]),
  );
  return table(["Key", "Default", "Meaning"], [...settingRows({ ...schema, properties: others }, []), ...expertRows]);
}

const experts = () =>
  table(
    ["Expert", "Tier", "Effort", "Work"],
    Object.entries(USUAL).map(([name, [tier, effort, work]]) => [code(name), tier, effort, sentence(work)]),
  );

const actionInputs = () =>
  table(
    ["Input", "Default", "Meaning"],
    Object.entries(load(read("action.yml")).inputs).map(([name, input]) => [
      code(name),
      shownDefault(input.default),
      input.description,
    ]),
  );

/** The generated tables of each page, by the name in their markers. */
export const TABLES = {
  "docs/commands.md": { comments, labels, cliCommands, cliOptions },
  "docs/build.md": { buildOptions },
  "docs/configuration.md": { settings, experts, actionInputs },
};
