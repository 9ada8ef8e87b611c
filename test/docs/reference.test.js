import { join } from "node:path";
import { expect, test } from "vitest";
import { read, root } from "./pages.js";
import { TABLES } from "./tables.js";

// `npm run docs` runs this file with --update, which writes the pages.
test.each(Object.entries(TABLES))("the tables of %s are what the code says", async (page, tables) => {
  let text = read(page);
  for (const [name, render] of Object.entries(tables)) {
    const region = new RegExp(`(?<=<!-- npm run docs: ${name} -->\n).*?(?=<!-- end -->)`, "s");
    expect(text).toMatch(region);
    text = text.replace(region, () => `\n${render()}\n\n`);
  }
  await expect(text).toMatchFileSnapshot(join(root, page), "to mend this, run: npm run docs");
});
