import { join } from "node:path";
import { nodeExecutor, startGitHub } from "../standins/github/index.js";
import { promptTokensOf } from "../standins/model/cache.js";
import { costOf } from "../standins/model/prices.js";
import { scripted } from "../standins/model/script.js";
import { startModel } from "../standins/model/server.js";

export const DUMMY_KEY = "sk-ant-dummy-0123456789";
export const EXAMPLES = join(import.meta.dirname, "../../examples");

const PULL_CHECKS = ["Dev-Genius checks", "Dev-Genius verify"];

/** Each step's prompt is known by its heading. */
const HEADINGS = {
  brief: /^# Product manager, clarifying\n/,
  prd: /^# Product manager\n/,
  design: /^# Architect, designing/,
  ui: /^# UI designer\n/,
  "tech-review": /^# Tech lead\n/,
  note: /^# Specialist\n/,
  scan: /^# Codebase analyst\n/,
  ask: /^# Codebase analyst, answering/,
  repair: /^# Codebase analyst, repairing/,
  plan: /^# Planner\n/,
  architecture: /^# Architect\n/,
  docs: /^# Document validator\n/,
  develop: /^# Developer\n/,
  sync: /^# Developer, resolving/,
  qa: /^# QA tester\n/,
  review: /^# Analyst\n/,
  rescan: /^# Codebase analyst, after/,
};

/** The model stand-in, playing `[step, turns]` in order. A third item is text that the brief must hold. */
export async function startScriptedModel(script, now) {
  // Code signs a small change off.
  const reply = scripted(
    script.map(([step, turns, about]) => ({ when: HEADINGS[step], turns, about, optional: step === "architecture" })),
  );
  const model = await startModel({ key: DUMMY_KEY, reply, now });
  const requestsOf = (step) =>
    model.requests.map(({ body }) => body).filter((body) => HEADINGS[step].test(body?.system[0].text));
  /** By step, the tokens of the largest request that opened a conversation. */
  const firstRequests = () => {
    const largest = {};
    for (const { body, usage } of model.requests.filter(({ body, usage }) => usage && body.messages.length === 1)) {
      const step = Object.keys(HEADINGS).find((name) => HEADINGS[name].test(body.system[0].text));
      largest[step] = Math.max(largest[step] ?? 0, promptTokensOf(usage));
    }
    return largest;
  };
  const dollars = () =>
    model.requests.reduce((sum, { body, usage }) => sum + (usage ? costOf(body.model, usage) : 0), 0);
  return Object.assign(model, { unused: reply.unused, requestsOf, firstRequests, dollars });
}

/** Both stand-ins, with Dev-Genius installed from `built` in a copy of `repo`, and one issue open. */
export async function setStage({
  dir,
  built,
  repo,
  issue,
  attachments = {},
  script,
  sandbox,
  now,
  executor = nodeExecutor,
  ...options
}) {
  const model = await startScriptedModel(script, now);
  const github = await startGitHub({ dir, from: [repo, join(built, "install")], ...options });
  const settings = {
    secrets: { ANTHROPIC_API_KEY: DUMMY_KEY },
    vars: { ANTHROPIC_BASE_URL: model.url },
    inputs: { sandbox: `${sandbox}` },
  };
  const stage = {
    github,
    model,
    executor: executor(settings),
    /** Runs later jobs with other secrets, inputs or environment. */
    configure(changes) {
      stage.executor = executor({ ...settings, ...changes });
    },
    drain: () => github.drain(stage.executor),
    /** Comments on the issue, and returns the jobs that follow. */
    say(body, by = "maintainer") {
      github.comment(1, by, body);
      return stage.drain();
    },
    close: () => Promise.all([github.close(), model.close()]),
  };
  const shown = Object.entries(attachments).map(([name, bytes]) => `\n\n![${name}](${github.attach(name, bytes)})`);
  github.openIssue({ by: "outsider", ...issue, ...(shown.length > 0 && { body: issue.body + shown.join("") }) });
  return stage;
}

/** What `npm run demo -- --json` prints. */
export function summarise({ github }) {
  const [pull] = github.pulls;
  const head = pull?.head.sha ?? github.git("for-each-ref", "--format=%(objectname)", "refs/heads/dg/work/1-1").trim();
  return {
    outcome: github.labels(1).includes("dg:done") ? "done" : "needs-you",
    jobs: github.jobs
      .filter(
        ({ event, workflow }) => event !== "schedule" && !PULL_CHECKS.includes(workflow) && event !== "pull_request",
      )
      .map(({ name }) => ({ name })),
    githubRequests: github.requests.length,
    statuses: (head ? github.statuses(head) : [])
      .map(({ context, state }) => ({ context, state }))
      .sort((a, b) => a.context.localeCompare(b.context)),
    pullRequest: pull ? { head: pull.head.ref, body: pull.body } : null,
  };
}
