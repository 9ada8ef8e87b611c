// What holds for every command. A command's own effect is tested in a file of its name.
import { expect, test } from "vitest";
import { createProgram } from "../../../src/cli/program.ts";
import { commandOfLabel, parseCommand } from "../../../src/github/read/commands/parse-command.ts";
import { readEvent } from "../../../src/github/read/commands/trigger.ts";
import { CLI_COMMANDS, COMMANDS } from "../../../src/pipeline/commands/index.ts";
import * as list from "../../../src/pipeline/commands/list.ts";
import { read } from "../../docs/pages.js";

const members = Object.entries(list);

test("the orders of help and of the CLI name only commands", () => {
  for (const shown of [COMMANDS, CLI_COMMANDS]) expect(shown).toEqual({ ...list });
});

test.each(members)("%s is read from a comment, listed in help and offered by the CLI", (name, { help, cli }) => {
  const { command, mistake } = parseCommand(`/dg ${name}`);
  if (command) expect(command.name).toBe(name);
  else expect(mistake).toContain(`/dg ${name}`);
  expect(COMMANDS.help.reply({}, COMMANDS)).toContain(`| ${help} |`);
  expect(createProgram().commands.some((each) => each.name() === name)).toBe(!cli?.omitted);
});

test.each(members.filter(([, { label }]) => label))("the label of %s starts a job and gives it", (name, { label }) => {
  const sender = { login: "maintainer", type: "User" };
  const issue = { number: 1, title: "A title", state: "open", updated_at: "2026-01-01T10:00:00Z", user: sender };
  expect(read("workflows/dev-genius.yml")).toContain(`github.event.label.name == '${label.name}'`);
  expect(readEvent("issues", { action: "labeled", sender, issue, label }).kind).toBe("command");
  expect(commandOfLabel(label.name).name).toBe(name);
});
