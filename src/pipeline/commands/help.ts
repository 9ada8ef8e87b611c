import { code, table } from "../../text/escape.ts";
import type { Definition } from "./definition.ts";

const listed = (names: string[]): string => new Intl.ListFormat("en-GB").format(names.map(code));

export const help: Definition = {
  help: "List the commands",
  read: () => ({}),
  reply(_, commands) {
    const all = Object.entries(commands);
    const rows = all.map(([name, { syntax = "", help }]) => [code(`/dg ${name} ${syntax}`), help]);
    const labels = new Map(all.flatMap(([name, { label }]) => (label ? [[label.name, name]] : [])));
    const same = `The labels ${listed([...labels.keys()])} do the same as ${listed([...labels.values()])}.`;
    return `${table(["Command", "Effect"], rows)}\n\nA command starts a line, and needs write access. ${same}`;
  },
  // Commander has its own.
  cli: { omitted: true },
};
