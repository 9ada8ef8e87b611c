// One sentence in an empty repository becomes a small web service.
import { call, lock, submit, turn, write } from "../feature/scenario.js";

export const empty = true;
export const issue = { title: "A guestbook", body: "" };
export const comments = ["/dg build", "/dg answer 1", "/dg approve", "/dg approve"];
export const boardPages = ["blackboard/documents/devops.md"];

export const question = turn(
  call("ask", {
    question: "Who signs the guestbook?",
    options: ["Visitors to an exhibition, on a shared tablet", "Readers of a public website, with moderation"],
  }),
);

export const brief = {
  summary: "A one-page guestbook for an exhibition. Visitors leave a message on a shared tablet, and read the others.",
  what: "A guestbook on one web page",
  forWhom: "Visitors to an exhibition",
  scenario: "A visitor types a message, signs the book, and sees it at the top of the page",
  mustHave: ["Leaving a message", "Reading the messages, newest first"],
  leftOut: ["Accounts", "Moderation"],
};

export const prd = {
  summary: "A server keeps messages and lists them. One page shows them and takes a new one.",
  userInterface: true,
  requirements: [
    { id: "FR-1", text: "The service shows that it is healthy", criteria: ["GET /health answers 200"] },
    {
      id: "FR-2",
      text: "A visitor can leave a message",
      criteria: [
        "After posting `first` and then `second`, GET /messages lists second before first",
        "A blank message, or one of more than 280 characters, is answered with 400",
      ],
    },
    { id: "FR-3", text: "The page shows the messages", criteria: ["A message `<b>` is shown at / as text"] },
  ],
  nonGoals: ["Keeping messages after a restart"],
};

export const product = { start: "node src/main.js", health: "/health", pages: ["/"], api: ["/messages"] };

export const design = {
  summary: "One Node process with no package. The page is rendered on the server, and messages are kept in memory.",
  starter: "node",
  components: [
    { name: "Server", path: "src/app.js", purpose: "Routes, and the messages", requirements: ["FR-1", "FR-2"] },
    { name: "Page", path: "src/page.js", purpose: "Renders the messages and the form", requirements: ["FR-3"] },
  ],
  interfaces: [
    { name: "createApp()", contract: "Returns an http.Server that is not listening yet" },
    { name: "POST /messages", contract: "Takes the form field `message`. Answers 303 to /, or 400" },
    { name: "GET /messages", contract: "Answers a JSON array of strings, newest first" },
  ],
  data: "An array in memory, which a restart empties",
  decisions: [{ chosen: "A plain form", instead: "a script in the browser", why: "It works on any tablet." }],
  product,
};

export const ui = {
  summary: "One column: the form, then the messages.",
  screens: [
    {
      name: "Guestbook",
      layout: "The heading Guestbook, a field labelled Your message, the button Sign, and the list",
      states: ["With no message, the list is empty"],
      requirements: ["FR-2", "FR-3"],
    },
  ],
  style: "System font at 18px, black on white, at most 40rem wide",
  accessibility: ["The field has a visible label"],
};

export const techReview = {
  summary: "The documents agree, and every criterion can be tested offline.",
  objections: [],
  risks: ["A restart loses the messages."],
};

const APP_TESTS = "test/app.test.js";
const PAGE_TESTS = "test/page.test.js";
const [health, leaving, showing] = prd.requirements;
const criterion = (number, { id, criteria }, index = 0) => ({
  id: `AC-${number}`,
  requirement: id,
  text: criteria[index],
  check: "test",
});
const taskOf = (fields) => ({ conventions: [], nonGoals: [], size: "S", architecture: "sign-off", ...fields });

export const tasks = {
  server: taskOf({
    id: "T-001",
    role: "backend-developer",
    title: "Serve the messages",
    kind: "feature",
    description: "`createApp()` in src/app.js answers /health and /messages. src/main.js listens on PORT.",
    files: { create: ["src/app.js", "src/main.js"], modify: [], test: [APP_TESTS, "test/helpers/serve.js"] },
    criteria: [criterion(1, health), criterion(2, leaving), criterion(3, leaving, 1)],
    tests: ["Health", "Order", "Refusals"],
    context: "The repository is empty.",
    dependsOn: [],
  }),
  page: taskOf({
    id: "T-002",
    role: "frontend-developer",
    title: "Show the guestbook's page",
    kind: "feature",
    description: "GET / answers the page that src/page.js renders.",
    files: { create: ["src/page.js"], modify: ["src/app.js"], test: [PAGE_TESTS] },
    criteria: [criterion(4, showing)],
    tests: ["Markup stays text"],
    context: "The form posts to /messages.",
    dependsOn: ["T-001"],
  }),
  deployment: taskOf({
    id: "T-003",
    role: "devops",
    title: "Add a Dockerfile and a README",
    kind: "infrastructure",
    description: "A container that runs the service, and how to start it.",
    files: { create: ["Dockerfile", "README.md"], modify: [], test: [] },
    criteria: [],
    tests: [],
    context: "There is nothing to install or build.",
    dependsOn: ["T-001"],
  }),
};

export const planOf = (...chosen) => ({ summary: "First the server, then its page and its container.", tasks: chosen });
export const signOffs = (...chosen) => ({
  responses: chosen.map(({ id }) => ({ task: id, level: "sign-off", note: "As designed.", modules: [] })),
});

const app = (withPage) => `import { createServer } from "node:http";
${withPage ? 'import { renderPage } from "./page.js";\n' : ""}
async function messageOf(request) {
  let body = "";
  for await (const chunk of request) body = (body + chunk).slice(0, 10_000);
  return new URLSearchParams(body).get("message")?.trim();
}

export function createApp() {
  const messages = [];
  return createServer(async (request, response) => {
    const send = (status, headers, body) => response.writeHead(status, headers).end(body);
    const route = \`\${request.method} \${request.url}\`;
${withPage ? '    if (route === "GET /") return send(200, { "content-type": "text/html" }, renderPage(messages));\n' : ""}    if (route === "GET /health") return send(200);
    if (route === "GET /messages") return send(200, { "content-type": "application/json" }, JSON.stringify(messages));
    if (route !== "POST /messages") return send(404);
    const message = await messageOf(request).catch(() => "");
    if (!message || message.length > 280) return send(400, {}, "Write 1 to 280 characters.");
    messages.unshift(message);
    send(303, { location: "/" });
  });
}
`;

const stub = "export function createApp() {}\n";

const main = `import { createApp } from "./app.js";

createApp().listen(process.env.PORT ?? 3000);
`;

const page = `const asText = (text) => text.replace(/[&<>]/g, (mark) => \`&#\${mark.charCodeAt(0)};\`);

export function renderPage(messages) {
  return \`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width">
<title>Guestbook</title>
<body style="font: 18px system-ui; max-width: 40rem; margin: auto">
<h1>Guestbook</h1>
<form method="post" action="/messages">
<label>Your message <input name="message" maxlength="280" required></label>
<button>Sign</button>
</form>
<ul>\${messages.map((message) => \`<li>\${asText(message)}</li>\`).join("")}</ul>
\`;
}
`;

const serve = `import { once } from "node:events";
import { createApp } from "../../src/app.js";

export async function serve(t) {
  const server = createApp().listen(0, "127.0.0.1");
  t.after(() => server.close().closeAllConnections());
  await once(server, "listening");
  const get = (path, options) => fetch(\`http://127.0.0.1:\${server.address().port}\${path}\`, options);
  const sign = (message) => get("/messages", { method: "POST", body: new URLSearchParams({ message }), redirect: "manual" });
  return { get, sign };
}
`;

const testFile = (tests) => `import assert from "node:assert/strict";
import { test } from "node:test";
import { serve } from "./helpers/serve.js";
${Object.entries(tests)
  .map(
    ([title, lines]) =>
      `\ntest("${title}", async (t) => {\n  const { get, sign } = await serve(t);\n  ${lines.join("\n  ")}\n});\n`,
  )
  .join("")}`;

const appTests = testFile({
  "is healthy": ['assert.equal((await get("/health")).status, 200);'],
  "lists the newest first": [
    'await sign("first");',
    'await sign("second");',
    'assert.deepEqual(await (await get("/messages")).json(), ["second", "first"]);',
  ],
  "refuses a blank or long message": [
    'for (const message of [" ", "x".repeat(281)]) assert.equal((await sign(message)).status, 400);',
  ],
});

const pageTests = testFile({
  "shows markup as text": [
    'await sign("<b>");',
    'assert.match(await (await get("/")).text(), /<li>&#60;b&#62;<\\/li>/);',
  ],
});

const dockerfile = `FROM node:24-slim
WORKDIR /app
COPY package.json ./
COPY src ./src
USER node
ENV PORT=3000
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:' + process.env.PORT + '/health').then((r) => process.exit(+!r.ok))"
CMD ["node", "src/main.js"]
`;

const cite = (criterion, file, title) => ({ criterion, tests: [`${file} > ${title}`] });
const QA_API = "test/limits.test.js";
const QA_VISIT = "test/visit.test.js";

export const building = {
  server: [
    turn(write("test/helpers/serve.js", serve), write(APP_TESTS, appTests), write("src/app.js", stub), lock),
    turn(write("src/app.js", app(false)), write("src/main.js", main)),
    submit({
      summary: "createApp keeps the messages and answers the three routes.",
      evidence: [
        cite("AC-1", APP_TESTS, "is healthy"),
        cite("AC-2", APP_TESTS, "lists the newest first"),
        cite("AC-3", APP_TESTS, "refuses a blank or long message"),
      ],
    }),
  ],
  page: [
    turn(write(PAGE_TESTS, pageTests), lock),
    turn(write("src/page.js", page), write("src/app.js", app(true))),
    submit({ summary: "GET / renders the page.", evidence: [cite("AC-4", PAGE_TESTS, "shows markup as text")] }),
  ],
  deployment: [
    turn(write("Dockerfile", dockerfile), write("README.md", "# Guestbook\n\nRun `PORT=3000 node src/main.js`.\n")),
    submit({
      summary: "A container that runs as the user node.",
      concerns: ["No image was built from the Dockerfile."],
    }),
  ],
};

const ownServe = serve.replace("../../src", "../src").replace("export ", "");
const qaFile = (tests) => testFile(tests).replace('import { serve } from "./helpers/serve.js";\n', ownServe);

export const verifying = {
  server: [
    turn(
      write(
        QA_API,
        qaFile({
          "takes 280 characters and no more": [
            'assert.equal((await get("/health")).status, 200);',
            'assert.equal((await sign("x".repeat(280))).status, 303);',
            'assert.equal((await sign("y".repeat(281))).status, 400);',
            'await sign("last");',
            'assert.deepEqual(await (await get("/messages")).json(), ["last", "x".repeat(280)]);',
          ],
        }),
      ),
    ),
    submit({ evidence: ["AC-1", "AC-2", "AC-3"].map((id) => cite(id, QA_API, "takes 280 characters and no more")) }),
  ],
  page: [
    turn(
      write(
        QA_VISIT,
        qaFile({
          "a visitor signs, and sees the message": [
            'const { headers } = await sign("<script>hello");',
            'const text = await (await get(headers.get("location"))).text();',
            "assert.match(text, /hello/);",
            "assert.doesNotMatch(text, /<script>/);",
          ],
        }),
      ),
    ),
    submit({ evidence: [cite("AC-4", QA_VISIT, "a visitor signs, and sees the message")] }),
  ],
};

export const clean = ["review", [submit({ findings: [] })]];
export const rescan = [
  "rescan",
  [submit({ modules: [{ text: "The routes and the messages", file: "src/app.js", line: 1 }], gaps: [] })],
];

export const script = [
  ["brief", [question]],
  ["brief", [submit(brief)]],
  ["prd", [submit(prd)]],
  ["design", [submit(design)]],
  ["ui", [submit(ui)]],
  ["tech-review", [submit(techReview)]],
  ["plan", [submit(planOf(...Object.values(tasks)))]],
  ["architecture", [submit(signOffs(...Object.values(tasks)))]],
  ["docs", [submit({ contradictions: [] })]],
  ["develop", building.server, "id: T-001"],
  ["qa", verifying.server],
  clean,
  ["develop", building.page, "title: Show the guestbook"],
  ["develop", building.deployment, "title: Add a Dockerfile"],
  ["qa", verifying.page],
  clean,
  clean,
  rescan,
];
