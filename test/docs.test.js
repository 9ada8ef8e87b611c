import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { COMMANDS } from "../src/domain/command.ts";
import { parseSettings } from "../src/settings/parse.ts";

const root = join(import.meta.dirname, "..");
const read = (path) => readFileSync(join(root, path), "utf8");
const pages = [
  "README.md",
  ...readdirSync(join(root, "docs"))
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

test("every link between pages leads to a file and a heading", () => {
  const anchors = (path) =>
    [...read(path).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const broken = pages.flatMap((page) =>
    [...read(page).matchAll(/\]\((?!http)([^)#]*)#?([^)]*)\)/g)].filter(([, file, anchor]) => {
      const target = file ? join(dirname(page), file) : page;
      return !existsSync(join(root, target)) || (anchor && !anchors(target).includes(anchor));
    }),
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});

test("every command is documented", () => {
  expect(Object.keys(COMMANDS).filter((name) => !read("docs/commands.md").includes(`\`/dg ${name}`))).toEqual([]);
});

test("the example settings are valid", () => {
  const [, example] = /```yaml\n(.*?)```/s.exec(read("docs/configuration.md"));
  expect(parseSettings(example)).toMatchObject({ budget: { dollars: 5 }, sandbox: { ports: [5432] } });
});
