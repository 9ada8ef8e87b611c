// Remakes docs/report.png from a demo run: node test/demo/picture.js
import { join } from "node:path";
import { execa } from "execa";
import { build } from "../../scripts/build.js";
import { launchBrowser } from "../support/browser.js";
import { git, removeTempDirs, tempDir } from "../support/repos.js";

const dir = tempDir();
const browser = await launchBrowser();
try {
  await build(dir);
  await execa("node", [join(import.meta.dirname, "main.js"), "qa-loop", "--out", dir]);
  git(dir, "clone", "--quiet", "repo.git", "clone");
  const report = await execa("node", [join(dir, "dg.mjs"), "report", "--run", "1-1", "--html"], {
    cwd: join(dir, "clone"),
  });
  const page = await browser.newPage({ viewport: { width: 1100, height: 600 } });
  await page.setContent(report.stdout);
  const { y, height } = await page.locator(".overview").boundingBox();
  await page.screenshot({
    path: join(import.meta.dirname, "../../docs/report.png"),
    fullPage: true,
    clip: { x: 0, y: 0, width: 1100, height: y + height + 11 },
  });
} finally {
  await browser.close();
  removeTempDirs();
}
