import { expect, test } from "vitest";
import { Product } from "../../src/domain/outputs/product.ts";
import { describeStart, runProduct } from "../../src/quality/product.ts";
import { manifest, nodeTests, open } from "../proof/support.js";
import { needs } from "../support/needs.js";

const FILES = {
  "package.json": manifest("node --test"),
  "test/a.test.js": nodeTests('test("a", () => assert.ok(1));'),
};
const SERVER = `import { createServer } from "node:http";
createServer((request, response) => {
  response.writeHead({ "/health": 200, "/api": 200, "/ill": 503 }[request.url] ?? 404).end("hello");
}).listen(process.env.PORT, "127.0.0.1", () => console.log("\\x1b[32mlistening\\x1b[0m"));`;

async function play(product, probes, options) {
  const change = {
    "server.js": SERVER,
    "package.json": manifest("node --test", { scripts: { start: "node built.js" } }),
  };
  const { testbed, head } = await open(FILES, { change, ...options });
  const parsed = Product.parse(product);
  const run = await runProduct(testbed, head, parsed, probes);
  return { ...run, said: describeStart(run, parsed) };
}

test("builds, starts and probes a product in the sandbox", async (context) => {
  needs(context, "bubblewrap");
  const run = await play(
    { build: "cp server.js built.js", start: "npm start", health: "/health", pages: ["/gone"], api: ["/api", "/ill"] },
    {
      requests: 7,
      commands: [`node -e 'fetch(process.env.BASE_URL + "/api").then((r) => r.text()).then(console.log)'`],
    },
    { sandbox: true },
  );
  expect(run).toMatchObject({
    status: "healthy",
    output: expect.stringMatching(/\nlistening\n$/),
    said: expect.stringMatching(/^\/health answered 200 after \d+ ms\.$/),
    answers: [{ status: 404 }, { status: 200 }, { status: 503 }],
    timings: [{ times: { length: 7 } }, { status: 503, times: [] }],
    commands: [{ exitCode: 0, output: "hello\n" }],
  });
});

test("starts a product in another language", async (context) => {
  needs(context, "bubblewrap", "/usr/bin/python3");
  const start = '/usr/bin/python3 -m http.server "$PORT"';
  const run = await play({ start }, {}, { sandbox: true });
  expect(run.status).toBe("healthy");
});

test("stops the product where there is no sandbox, and leaves the tests' choice of a browser alone", async () => {
  const commands = ["echo $BASE_URL", "printenv BROWSER"];
  const run = await play({ start: "node server.js", health: "/health" }, { commands });
  expect(run.commands[1].output).toBe("");
  await expect(fetch(run.commands[0].output.trim())).rejects.toThrow();
});

test.for([
  [{ build: "echo broken; exit 3", start: "true" }, "build-failed", /build.*exit code 3/, "broken\n"],
  [{ start: "echo no >&2; exit 1" }, "exited", /exit code 1 before \/ was/, "no\n"],
  [{ start: "sleep 100" }, "unhealthy", /did not answer on the port/, "", { startSeconds: 0.2 }],
  [{ start: "sleep 100" }, "cut-short", /commandMinutes/, "", {}, { seconds: 1 }],
])("says why %o is not up", async ([product, status, said, output, probes, options]) => {
  expect(await play(product, probes, options)).toMatchObject({ status, said: expect.stringMatching(said), output });
});

test("a path cannot name another host", () => {
  for (const health of ["health", "//localhost/", "/\\localhost", "http://localhost/"])
    expect(Product.safeParse({ start: "x", health }).success).toBe(false);
});
