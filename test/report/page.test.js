import { join } from "node:path";
import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { reportPage } from "../../src/report/html/page.ts";
import { recordOf } from "../../src/report/run/record.ts";
import { launchBrowser } from "../support/browser.js";
import { needs } from "../support/needs.js";
import { tempDir, writeFiles } from "../support/repos.js";
import { runOf, stoppedRun, TimedRun } from "./runs.js";

const WIDE = { width: 1200, height: 800 };
const NARROW = { width: 320, height: 640 };
const record = ({ state, entries }) => recordOf(state, entries);
const reworked = () => record(runOf(2).work("qa.B1").reject("BUG").work());

let browser;
afterAll(async () => (await browser)?.close());

/** Opens the page from a file, offline, and notes each request and each complaint of the browser. */
async function open(context, data, options = {}) {
  needs(context, "chromium");
  browser ??= launchBrowser();
  const dir = tempDir();
  writeFiles(dir, { "report.html": reportPage(data).replaceAll("\n", "\r\n") });
  const page = await (await browser).newPage({ viewport: WIDE, offline: true, ...options });
  onTestFinished(() => page.close());
  const seen = [];
  page.on("request", (request) => seen.push(request.url()));
  page.on("console", (message) => seen.push(message.text()));
  const url = pathToFileURL(join(dir, "report.html")).href;
  await page.goto(url);
  return Object.assign(page, { noise: () => seen.filter((each) => each !== url) });
}

const openAll = (page) => page.$$eval("details", (all) => all.map((each) => each.setAttribute("open", "")));
const overflow = (page) => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);

test("a finished run: offline, styled, and a keyboard leads from the graph to the evidence", async (context) => {
  const page = await open(context, reworked());
  expect(await page.getByRole("heading", { level: 2 }).allInnerTexts()).toEqual([
    "All gates have passed",
    ...["Flow", "Timeline", "Cost by expert", "Assumptions and notes", "Verdicts", "Coverage", "Record"],
  ]);
  expect(await page.getByRole("navigation").innerText()).toMatch(/9 of 9\s+Requirements proven\s+2 of 2/);
  expect(await page.getByRole("row", { name: /^developer/ }).innerText()).toMatch(/4\s+4\s+\$0\.40/);
  expect(await page.$eval(".card", (card) => getComputedStyle(card).borderRadius)).toBe("10px");

  const reason = page.locator("pre", { hasText: "because BUG" });
  expect(await reason.isVisible()).toBe(false);
  await page.getByRole("link", { name: /^review.*passed, after qa$/ }).focus();
  await page.keyboard.press("Shift+Tab");
  expect(await page.locator(":focus").textContent()).toContain("sent work back to develop 1 time");
  await page.keyboard.press("Enter");
  await page.locator("#step-qa").waitFor();
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  expect(await reason.isVisible()).toBe(true);
  expect(page.noise()).toEqual([]);

  await page.evaluate(() => {
    const script = Object.assign(document.createElement("script"), { text: "document.title = 'ran'" });
    document.body.append(script);
  });
  expect(await page.title()).not.toBe("ran");
});

test.for([
  ["finished, light and wide", reworked, { colorScheme: "light" }],
  ["stopped, dark and narrow", () => record(stoppedRun()), { colorScheme: "dark", viewport: NARROW }],
])("%s: axe finds no fault, and nothing sticks out", async ([, make, options], context) => {
  const page = await open(context, make(), options);
  await openAll(page);
  expect(await overflow(page)).toBe(0);
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
});

test("steps that need the same step stand side by side", async (context) => {
  const data = record(new TimedRun());
  const step = (name, ...needs) => ({ ...data.steps[0], name, needs });
  data.steps = [
    step("scan"),
    step("api", "scan"),
    step("ui", "scan"),
    step("db", "api"),
    step("join", "scan", "db", "ui"),
  ];
  const page = await open(context, data);
  const [scan, api, ui, db] = await page.$$eval(".node", (all) =>
    all.map((each) => each.getBoundingClientRect().toJSON()),
  );
  expect(api.top).toBe(ui.top);
  expect(Math.abs(api.left - ui.left)).toBeGreaterThan(api.width);
  expect([scan.bottom < api.top, api.bottom < db.top]).toEqual([true, true]);
  expect(await page.locator(".edge").count()).toBe(5);
  expect(await page.locator(".banner").innerText()).toContain("Running gate 0");
});

test("a run of 200 tasks opens as a short page that holds every attempt", async (context) => {
  const data = record(runOf(200).work());
  const page = await open(context, data);
  expect(await page.evaluate(() => document.body.scrollHeight)).toBeLessThan(2200);
  expect(await page.locator(".timeline a").count()).toBe(data.attempts.length);
  const dangling = await page.$$eval('a[href^="#"]', (links) =>
    links.map((link) => link.getAttribute("href").slice(1)).filter((id) => !document.getElementById(id)),
  );
  expect(dangling).toEqual([]);
});

test("text stays text wherever it stands", async (context) => {
  const markup = `"'></title></pre><b class="leak" onclick="x">&amp;\u202e\u001b[31m${"long".repeat(60)}`;
  const fixed = ["state", "status", "result", "each", "at", "assignedAt", "startedAt", "endedAt"];
  const spoil = (name, value) => (typeof value === "string" && !fixed.includes(name) ? value + markup : value);
  const data = JSON.parse(JSON.stringify({ ...reworked(), attention: ["`a`"], detail: ["why"] }), spoil);
  data.pullRequest = "javascript:void 0";
  const page = await open(context, data, { viewport: NARROW });
  await openAll(page);
  expect(await page.locator(".leak, [onclick], script, a:not([href^='#'])").count()).toBe(0);
  expect(await page.locator("h1").innerText()).toContain(`"'></title></pre><b class="leak" onclick="x">&amp;long`);
  expect([page.noise(), await overflow(page)]).toEqual([[], 0]);
});
