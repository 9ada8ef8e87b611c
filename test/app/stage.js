import { onTestFinished } from "vitest";
import { GitHubApp } from "../standins/github/app.js";
import { startSite } from "../standins/github/site.js";
import { bundles } from "../support/bundles.js";
import { LEAN_MALLOC } from "../support/malloc.js";
import { featureStage } from "../support/stage.js";
import { MANIFEST, quiet, serve, variablesFor } from "./serve.js";

const APP_ALONE = Object.fromEntries(
  ["", "-schedule", "-ci"].map((name) => [`.github/workflows/dev-genius${name}.yml`, null]),
);

/** Starts an instance for the length of the test, and sends the App's deliveries to it. */
export async function instanceOf(app, variables, { closing = onTestFinished, ...options } = {}) {
  const server = await serve(bundles(), { ...LEAN_MALLOC, ...variablesFor(app), ...variables }, options);
  closing(() => server.stop("SIGKILL"));
  app.url = `${server.url}/api/github/webhooks`;
  return server;
}

/** The feature example with the App running. Only `withWorkflows` has the workflows that the App replaces. */
export async function appStage({ withWorkflows = false, files, variables, ...options } = {}) {
  const site = await startSite();
  const app = new GitHubApp(site, MANIFEST);
  const stage = await featureStage({ site, files: { ...(!withWorkflows && APP_ALONE), ...files }, ...options });
  const { github } = stage;
  app.install([github]);
  const servers = [await instanceOf(app, variables, { closing: options.closing })];
  await quiet(app, ...servers);
  /** Lets the App and the jobs work until both are done. */
  async function settle() {
    do await quiet(app, ...servers);
    while (await github.runNext(stage.executor));
  }
  return Object.assign(stage, {
    app,
    servers,
    settle,
    say(body, by = "maintainer") {
      github.comment(1, by, body);
      return settle();
    },
    /** A copy of the newest check run of that name. */
    check: (name) => structuredClone(app.checkRuns(github).findLast((check) => check.name === name)),
    async click(check, label, by) {
      const delivery = await app.click(github, check, label, by);
      await settle();
      return delivery;
    },
    count: (type) => stage.events().filter((event) => event.type === type).length,
  });
}
