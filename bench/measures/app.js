// Sends the App 1,000 deliveries over 50 repositories, a tenth of them duplicates, and kills it halfway.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isMainThread, parentPort, Worker } from "node:worker_threads";
import { MANIFEST, serve, variablesFor } from "../../test/app/serve.js";
import { GitHubApp, post } from "../../test/standins/github/app.js";
import { startGitHub } from "../../test/standins/github/index.js";
import { startSite } from "../../test/standins/github/site.js";
import { tempDir } from "../../test/support/repos.js";

const REPOSITORIES = 50;
const PAUSE_MS = 40;
const GIVE_UP_MS = 15 * 60_000;
const GITHUB_WAITS_MS = 10_000;
/** Shorter than the defaults, so that what the killed process held is not waited for as long. */
const PACE = { DEV_GENIUS_LEASE_SECONDS: "60", DEV_GENIUS_SWEEP_SECONDS: "30" };
const STEP_WORKFLOW = "workflows/dev-genius-step.yml";

const talk = (count) => Array(count).fill({ by: "outsider", body: "Any news?" });
/** What is said in each repository. */
const CONVERSATION = [
  ...talk(3),
  { by: "maintainer", body: "/dg help", twice: true, replied: true },
  ...talk(2),
  { by: "maintainer", body: "/dg plan", twice: true, logged: true },
  ...talk(1),
  { by: "maintainer", body: "/dg budget 20", logged: true },
  ...talk(3),
  { by: "outsider", body: "/dg cancel", replied: true },
  { by: "maintainer", body: "/dg loop 30m", logged: true },
  ...talk(4),
];

/** The stand-in blocks its own thread while it runs git, which must not count as the App's time. */
function senderThread() {
  const worker = new Worker(import.meta.filename).setMaxListeners(0);
  worker.on("message", ({ id, answer }) => worker.emit(id, answer)).unref();
  return async (...request) => {
    const id = randomUUID();
    worker.postMessage({ id, request });
    return (await once(worker, id))[0];
  };
}

/** How often each thing that should have happened once in the repository did. */
function effectsIn(github) {
  const comments = github.comments(1);
  const posted = (key) => comments.filter(({ body }) => body.startsWith(`<!-- dev-genius:${key} `)).length;
  const boards = github.git("for-each-ref", "--format=%(refname)", "refs/heads/dg/board").split("\n").filter(Boolean);
  const lines = boards.flatMap((board) => github.git("show", `${board}:.dev-genius/events.jsonl`).split("\n"));
  const events = lines.map((line) => JSON.parse(line));
  const logged = (wanted) => events.filter(wanted).length;
  const commands = comments.flatMap(({ id, body }) => {
    const said = CONVERSATION.find((each) => each.body === body);
    if (said?.replied) return [[body, posted(`reply:${id}`)]];
    return said?.logged ? [[body, logged((event) => event.id === `comment-${id}`)]] : [];
  });
  return [
    ...commands,
    ...["run.started", "budget.changed", "loop.set"].map((name) => [name, logged(({ type }) => type === name)]),
    ["status comment", posted("1-1:status")],
    ["step job", github.runs.length],
  ];
}

export async function measure(built) {
  const site = await startSite();
  const app = Object.assign(new GitHubApp(site, MANIFEST), { send: senderThread() });
  const files = { [`.github/${STEP_WORKFLOW}`]: readFileSync(new URL(`../../${STEP_WORKFLOW}`, import.meta.url)) };
  const repositories = [];
  for (let index = 0; index < REPOSITORIES; index++) {
    repositories.push(
      await startGitHub({ site, dir: tempDir(), owner: `owner-${index % 5}`, name: `r${index}`, files }),
    );
    repositories.at(-1).openIssue({ title: "A wish" });
  }
  for (const owner of new Set(repositories.map((github) => github.owner)))
    app.install(repositories.filter((github) => github.owner === owner));

  let server;
  async function start() {
    server = await serve(built, { ...variablesFor(app), ...PACE });
    app.url = `${server.url}/api/github/webhooks`;
  }
  await start();
  try {
    const began = Date.now();
    let [sent, duplicates] = [0, 0];
    let restart;
    for (const { by, body, twice } of CONVERSATION) {
      for (const github of repositories) {
        github.comment(1, by, body);
        if (twice) app.deliver(app.latest);
        duplicates += twice ? 1 : 0;
        sent += twice ? 2 : 1;
        if (sent >= 500) restart ??= server.stop("SIGKILL").then(start);
        await sleep(PAUSE_MS);
      }
    }
    await restart;

    const wrong = () =>
      repositories.flatMap((github) =>
        effectsIn(github).flatMap(([what, times]) => (times === 1 ? [] : `${github.name}: ${what}, ${times} times`)),
      );
    const busy = async () => app.sending.size > 0 || (await server.pending()) > 0;
    while (Date.now() - began < GIVE_UP_MS && ((await busy()) || wrong().length > 0)) await sleep(2_000);

    const faults = wrong();
    const times = app.deliveries.flatMap(({ status, ms }) => (status ? ms : [])).sort((a, b) => a - b);
    const slowest = Math.max(...app.deliveries.map(({ ms }) => ms));
    const at = (part) => Math.round(times[Math.floor(times.length * part)]);
    const commands = REPOSITORIES * CONVERSATION.filter(({ body }) => body.startsWith("/dg")).length;
    for (const line of faults.length > 0 ? [...faults, ...server.warnings()] : []) console.error(line);
    return [
      { what: `App, deliveries, of which ${duplicates} duplicates`, value: sent },
      { what: "App, more deliveries for what it did itself", value: app.deliveries.length - sent },
      { what: "App, not answered during the restart", value: app.deliveries.length - times.length },
      { what: "App, median answer, ms", value: at(0.5) },
      { what: "App, 99th percentile, ms", value: at(0.99) },
      { what: "App, slowest answer, ms", value: Math.round(slowest), most: GITHUB_WAITS_MS },
      { what: `App, effects of ${commands} commands that did not happen exactly once`, value: faults.length, most: 0 },
      { what: "App, all work done after, s", value: Math.round((Date.now() - began) / 1000) },
    ];
  } finally {
    await server.stop();
    await site.close();
  }
}

if (!isMainThread)
  parentPort.on("message", async ({ id, request }) => parentPort.postMessage({ id, answer: await post(...request) }));
