import { load } from "js-yaml";
import { fromMarkdown } from "mdast-util-from-markdown";
import { parse as shellWords } from "shell-quote";
import { expect, test } from "vitest";
import { createProgram } from "../../src/cli/program.ts";
import { parseCommand } from "../../src/github/read/commands/parse-command.ts";
import { COMMANDS } from "../../src/pipeline/commands/index.ts";
import { OUTLINES } from "../../src/pipeline/flows/built-in.ts";
import { composeFlow } from "../../src/settings/compose.ts";
import { checkServerExperts, shownServers } from "../../src/settings/mcp/servers.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { discoverPlugins } from "../../src/settings/plugins/plugins.ts";
import { pages, read } from "./pages.js";

const descend = (node) => [node, ...(node.children ?? []).flatMap(descend)];
const nodes = pages.flatMap((page) =>
  descend(fromMarkdown(read(page))).map((node) => ({ ...node, at: `${page}:${node.position.start.line}` })),
);
const blocks = (...languages) => nodes.filter(({ type, lang }) => type === "code" && languages.includes(lang));
const lines = [
  ...nodes.filter(({ type }) => type === "inlineCode"),
  ...blocks("sh", "console").flatMap(({ at, value }) =>
    value.split("\n").map((line) => ({ at, value: line.replace(/^\$ /, "") })),
  ),
];

/** Fails with every example that `check` throws for, and where it stands. */
async function expectAll(examples, check) {
  expect(examples.length).toBeGreaterThan(0);
  const wrong = [];
  for (const { at, value } of examples) {
    try {
      await check(value);
    } catch (error) {
      wrong.push(`${at}: ${value.split("\n")[0]}: ${error.message}`);
    }
  }
  expect(wrong).toEqual([]);
}

/** What a reader might put for a placeholder, by how it begins. Any other takes a word. */
const SAMPLES = { dollars: "5", yes: "yes", interval: "1h", ids: "FR-1", id: "F-3a9c", next: "debt", seconds: "60" };

function filledIn(usage) {
  return usage
    .replace(/\[(--[^\]]+)\]/g, "$1")
    .replace(/\[[^\]]+\]/g, "")
    .replace(/<(\w+)[^>]*>/g, (_, name) => SAMPLES[name] ?? "word");
}

function composeAll(settings, plugins = []) {
  const packs = [settings.packs, ...plugins.map(({ manifest }) => manifest.packs)].flatMap(Object.keys);
  for (const pack of [settings.pack, ...packs])
    for (const name of Object.keys(OUTLINES)) composeFlow({ name, settings: { ...settings, pack }, plugins });
}

const keysOf = (text) => Object.keys(load(text));
const isWorkflow = (text) =>
  keysOf(text).some((key) => ["0", "on", "jobs", "steps", "env", "permissions"].includes(key));
const isManifest = (text) => keysOf(text).some((key) => ["description", "gates", "hooks", "reporters"].includes(key));
const yaml = blocks("yaml", "yml").filter(({ value }) => !isWorkflow(value));

test("every example of the settings is read, and its packs compose", () =>
  expectAll(
    yaml.filter(({ value }) => !isManifest(value)),
    (text) => {
      const settings = parseSettings(text);
      checkServerExperts(shownServers(settings, new Map()), settings, new Map());
      composeAll(settings);
    },
  ));

test("every example of a plugin's manifest is read, and composes", () =>
  expectAll(
    yaml.filter(({ value }) => isManifest(value)),
    (text) => {
      const settings = parseSettings("plugins: { enable: [example] }");
      const files = new Map([["plugins/example/plugin.yml", { text, bytes: Buffer.from(text), executable: false }]]);
      composeAll(settings, discoverPlugins(files, settings).plugins);
    },
  ));

test("every /dg example is a command", () =>
  expectAll(
    lines.filter(({ value }) => value.startsWith("/dg ")),
    (example) => {
      const [, name, ...rest] = example.split(" ");
      // A sentence may name a command without its arguments.
      if (rest.length === 0) expect(COMMANDS).toHaveProperty(name);
      else expect(parseCommand(filledIn(example))).toMatchObject({ command: { name } });
    },
  ));

test("every dg example is accepted by the CLI", () =>
  expectAll(
    lines.filter(({ value }) => value.startsWith("dg ")),
    async (example) => {
      const words = shellWords(filledIn(example));
      const end = words.findIndex((word) => typeof word !== "string");
      const [, name, ...rest] = end < 0 ? words : words.slice(0, end);
      const command = createProgram().commands.find((known) => known.name() === name);
      if (!command) throw new Error("there is no such command");
      command.configureOutput({ writeErr: () => {} }).action(() => {});
      if (rest.length > 0) await command.parseAsync(rest, { from: "user" });
    },
  ));

test("every option in a page's own table is one of the CLI's", () => {
  const known = createProgram().commands.flatMap(({ options }) => options.map(({ long }) => long));
  const listed = pages.flatMap((page) => read(page).match(/(?<=^\| `)--[\w-]+/gm) ?? []);
  expect(known).toEqual(expect.arrayContaining(listed));
});

test("every script that a page names is in package.json", () => {
  const named = pages.flatMap((page) => read(page).match(/(?<=npm run )\w+(?::\w+)*/g) ?? []);
  expect(Object.keys(JSON.parse(read("package.json")).scripts)).toEqual(expect.arrayContaining(named));
});
