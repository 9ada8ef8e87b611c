import { describe, expect, test } from "vitest";
import { task } from "../../examples/ui/scenario.js";
import { inputSchema } from "../../src/agent/tool.ts";
import { Task } from "../../src/domain/outputs/plan.ts";
import { checkPages, judgePages } from "../../src/quality/pages/check.ts";
import { lookAt } from "../../src/quality/pages/look.ts";
import { hasPages, serversFor } from "../../src/quality/pages/servers.ts";
import { pictureSections } from "../../src/report/sections/pictures.ts";
import { askedOf, mendsABug } from "../../src/steps/plan/result.ts";
import { manifest, nodeTests, open } from "../proof/support.js";
import { needs } from "../support/needs.js";

function viewWith(paths, scripts = {}, dir = "") {
  const texts = new Map([[`${dir}package.json`, JSON.stringify({ scripts })]]);
  return { files: new Map([...paths, ...texts.keys()].map((path) => [path, {}])), texts };
}

test.for([
  [["cli.js"], { start: "node cli.js" }, false],
  [["test/fixtures/page.html", "coverage/index.html"], {}, false],
  [["src/Button.tsx"], { build: "tsc" }, false],
  [["src/useA.ts", "stories/A.tsx", "stories/a.css"], { build: "tsc" }, false],
  [["templates/index.js.ejs"], { build: "tsc" }, false],
  [["docs/index.html.ejs"], { build: "node build.js" }, true],
  [["style.scss"], { build: "node build.js" }, true],
  [["style.css", "docs/index.html.ejs"], {}, false],
  [["app/page.tsx"], { dev: "next dev" }, true],
  [["demo/index.html"], {}, true],
])("%j with the scripts %j has pages: %s", async ([paths, scripts, expected]) => {
  expect(await hasPages(paths, async () => viewWith(paths, scripts))).toBe(expected);
});

test("scripts come before plain files, and only what needs a build gets one", () => {
  const ways = (view, path, product) => serversFor(view, [{ path }], product).map(({ name, build }) => [name, build]);
  const build = "npm run build";
  expect(ways(viewWith(["index.html"], { preview: "vite preview", dev: "vite", build: "vite build" }), "/")).toEqual([
    ["npm run dev", undefined],
    ["npm run preview", build],
    ["plain files after npm run build", build],
    ["plain files", undefined],
  ]);
  const next = viewWith(["web/app/page.tsx"], { start: "next start", build: "next build" }, "web/");
  expect(ways(next, "/shop")).toEqual([["(cd 'web' && npm run start)", "(cd 'web' && npm run build)"]]);
  expect(ways(next, "/shop", { start: "./serve", health: "/" })).toEqual([["./serve", undefined]]);
});

test("the planner hears of pages only where there are some, and a task without them gains no field", () => {
  const asked = (pages) => JSON.stringify(inputSchema(askedOf({ documents: new Map() }, false, pages)));
  expect([asked(false), asked(true)].map((schema) => schema.includes('"pages"'))).toEqual([false, true]);
  const { pages, ...plain } = task;
  for (const each of [plain, task]) expect(Task.parse(each)).toStrictEqual(each);
});

test("an old error is not new for having moved, nor on a new page", () => {
  const seen = (...errors) => ({ errors, unreached: [], picture: Buffer.of() });
  const old = (hash, line) => [`Uncaught Error: old\n at /a.js:${line}:2`, `/assets/app-${hash}.css?v=${line}: 404`];
  const before = [seen(...old("B3x_9aQ1", 1)), { errors: ["404"], failure: "It answers 404." }];
  const pages = [seen(...old("Zk2-77cd", 9), "fresh", "fresh"), seen(...old("Zk2-77cd", 9))];
  const { faults } = judgePages([{ path: "/" }, { path: "/new" }], before, { server: { name: "x" }, pages });
  expect(faults.map(({ text }) => text)).toEqual(["/ has a new console error: fresh"]);
});

test.for([
  ["demo/demo.css", true],
  ["src/Menu.tsx", true],
  ["templates/base.html.twig", true],
  ["src/total.js", false],
  ["shop/views.py", false],
  ["test/fixtures/page.html", false],
])("a bug that is mended in %s alone may go without a red test: %s", ([path, expected]) => {
  expect(mendsABug({ ...task, files: { create: [], modify: [path], test: [] } })).toBe(expected);
});

test("a fix that only its pictures show fails if they are the same as before", () => {
  const seen = (byte) => [{ errors: [], unreached: [], picture: Buffer.of(byte) }];
  const status = (after, mustDiffer) =>
    judgePages([{ path: "/" }], seen(1), { server: { name: "x" }, pages: seen(after) }, mustDiffer).status;
  expect([status(1, true), status(2, true), status(1, false)]).toEqual(["failed", "passed", "passed"]);
});

describe("in the sandbox", () => {
  const FILES = { "test/a.test.js": nodeTests('test("a", () => assert.ok(1));'), "index.html": "<h1>Shop</h1>" };
  const SERVER = `import { createServer } from "node:http";
import { readFile } from "node:fs/promises";
createServer((_, response) => response.writeHead(404).end("{}")).listen(process.env.PORT);
createServer(({ url }, response) => readFile("." + url).then(
  (page) => response.writeHead(200, { "content-type": "text/html" }).end(page),
  () => response.writeHead(404).end("Gone"),
)).listen(0);`;
  const scripts = (all) => ({ "package.json": manifest("node --test", { scripts: { test: "node --test", ...all } }) });

  test("a script's own port is found, and what the change breaks fails", async (context) => {
    needs(context, "bubblewrap", "chromium");
    const old = '<img src="http://pictures.invalid/a.png"><script>console.error("old")</script>';
    const shop = (more) => `${old}<button id="buy" ${more}>Buy</button>`;
    const files = { ...scripts({ start: "node server.js" }), "server.js": SERVER, "a.html": shop(""), "b.html": "B" };
    const change = { "a.html": shop('onclick="absent()" style="color: red"'), "b.html": null };
    const pages = [{ path: "/a.html", actions: [{ do: "click", on: "#buy" }] }, { path: "/b.html" }];
    const { testbed, repository, base, head } = await open({ ...FILES, ...files }, { sandbox: true, change });
    const setting = { testbed, repository, base, quality: { startSeconds: 120 }, whole: true };
    const { status, summary, faults, pictures } = await checkPages(pages, setting, head);
    expect([status, ...faults.map(({ text }) => text.split("\n")[0])]).toEqual([
      "failed",
      '/a.html (click "#buy") has a new console error: Uncaught ReferenceError: absent is not defined',
      "/b.html does not load. It answers 404.",
    ]);
    expect(summary).toMatch(/served by npm run start.*nothing came from pictures\.invalid/);
    expect(new Set(pictures.flatMap(({ before, after }) => [before, after])).size).toBe(4);
    expect(pictures[1].after).toBeNull();
  });

  test("a library's demo page gets its built script, after a script that serves nothing", async (context) => {
    needs(context, "bubblewrap", "chromium");
    const build = `mkdir dist && echo 'document.body.append("Built")' > dist/lib.js`;
    const demo = '<body><link rel="stylesheet" href="/demo.css"><script src="../dist/lib.js"></script>';
    const files = {
      ...FILES,
      ...scripts({ build, dev: "vite-is-absent" }),
      "demo/index.html": demo,
      "demo/demo.css": "",
    };
    const { testbed, base } = await open(files, { sandbox: true });
    const pages = [{ path: "/demo" }];
    const servers = serversFor(viewWith(Object.keys(files), { build, dev: "vite-is-absent" }), pages);
    const looks = await lookAt({ testbed, startSeconds: 120 }, base, servers, pages);
    expect(looks.map(({ status }) => status)).toEqual(["exited", "healthy"]);
    expect(looks[1].pages).toMatchObject([{ errors: [], outline: expect.stringContaining('StaticText "Built"') }]);
  });
});

test("with no browser, the report says that the pages were not checked", async () => {
  const shell = { run: async () => ({ exitCode: 1, output: "" }) };
  const result = await checkPages(task.pages, { testbed: { shell } }, "");
  expect(result.status).toBe("not-run");
  expect(pictureSections([result]).join()).toContain("The pages were not checked. Neither Chromium nor Chrome");
});
