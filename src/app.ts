import { once } from "node:events";
import { appendFileSync, existsSync } from "node:fs";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { load } from "js-yaml";
import type { Probot } from "probot";
import { z } from "zod";
import manifestText from "../app.yml" with { type: "text" };
import { createReceiver } from "./coordinator/app/receiver.ts";
import { Service } from "./coordinator/app/service.ts";
import { Problem } from "./domain/errors/problem.ts";
import { isTransient, statusOf } from "./github/client.ts";
import { gitEnvironment } from "./workspace/git/git.ts";

const manifest = load(manifestText) as { default_permissions: Record<string, string>; default_events: string[] };
/** A git process would otherwise outlive its job for as long as a dead connection stays open. */
const GIVE_UP_WHEN_STALLED = { GIT_HTTP_LOW_SPEED_LIMIT: "1", GIT_HTTP_LOW_SPEED_TIME: "60" };
const whole = (least: number, most: number) => z.coerce.number().int().min(least).max(most);

const Variables = z.object({
  APP_ID: whole(1, Number.MAX_SAFE_INTEGER),
  // Without it Probot would take "development", with which anybody can sign.
  WEBHOOK_SECRET: z.string("it is not set"),
  HOST: z.string().default("localhost"),
  PORT: whole(0, 65_535).default(3000),
  GHE_HOST: z
    .string()
    .regex(/^[^/\s]+$/, "it must be a host name, with no scheme or path")
    .optional(),
  GHE_PROTOCOL: z.enum(["https", "http"]).default("https"),
  DEV_GENIUS_CONCURRENCY: whole(1, 100).default(8),
  // An installation's token lasts an hour.
  DEV_GENIUS_LEASE_SECONDS: whole(10, 3_000).default(300),
  DEV_GENIUS_SWEEP_SECONDS: whole(1, 3_600).default(300),
});

/** Runs the App until SIGINT or SIGTERM or, if there is no App yet, the page that registers one at `url`. */
export async function serve(url?: string): Promise<void> {
  if (existsSync(".env")) process.loadEnvFile(".env");
  const env = Object.fromEntries(Object.entries(process.env).filter(([, value]) => value));
  await (env.APP_ID || env.NODE_ENV === "production" ? receive(env) : register(url));
}

async function receive(env: NodeJS.ProcessEnv): Promise<void> {
  const { data: variables, error } = Variables.safeParse(env);
  if (error) {
    const wrong = error.issues.map(
      ({ path: [name], message }) => `${String(name)} (${env[String(name)] ? message : "not set"})`,
    );
    throw new Problem(
      "usage",
      `These variables will not do: ${wrong.join(", ")}.`,
      "Set them in the environment or in .env.",
    );
  }
  const { APP_ID: id, GHE_HOST, GHE_PROTOCOL, HOST, PORT } = variables;
  const probot = await openProbot(env);
  const serverUrl = GHE_HOST ? `${GHE_PROTOCOL}://${GHE_HOST}` : "https://github.com";
  // Only an event needs that one, and no work fails without it.
  const { merge_queues, ...permissions } = manifest.default_permissions;
  const service = new Service({
    probot,
    id,
    serverUrl,
    permissions,
    api: await probot.auth(),
    gitEnv: { ...gitEnvironment({ ...env, GITHUB_SERVER_URL: serverUrl }), ...GIVE_UP_WHEN_STALLED },
    apiUrl: GHE_HOST ? `${serverUrl}/api/v3` : "https://api.github.com",
    concurrency: variables.DEV_GENIUS_CONCURRENCY,
    leaseMs: variables.DEV_GENIUS_LEASE_SECONDS * 1000,
    sweepMs: variables.DEV_GENIUS_SWEEP_SECONDS * 1000,
  });
  const server = createReceiver(probot, service).listen(PORT, HOST);
  await once(server, "listening").catch(({ message }) => {
    throw new Problem("usage", `The App cannot listen: ${message}.`, "Set PORT or HOST to an address that is free.");
  });
  const signalled = askedToStop();
  probot.log.info(`Listening on http://${HOST}:${(server.address() as { port: number }).port}`);
  void service.watch();
  await signalled;
  probot.log.info("Stopping");
  server.close();
  await service.stop();
  // A job that was cut off may still be waiting to try a request again.
  process.exit(0);
}

/** The listeners stay: with none left, a second signal would end the process before its work is handed back. */
function askedToStop(): Promise<void> {
  return new Promise((stop) => {
    for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => stop());
  });
}

async function openProbot(env: NodeJS.ProcessEnv): Promise<Probot> {
  // Probot is not in the bundle, and no other command should need it.
  const { createProbot, ProbotOctokit } = await import("probot");
  try {
    const probot = createProbot({
      env: { LOG_LEVEL: "info", LOG_FORMAT: env.NODE_ENV === "production" ? "json" : "pretty", ...env },
      // Throttled, it asks for one token at a time and sleeps out an installation's rate limit, while all others wait.
      overrides: {
        Octokit: ProbotOctokit.defaults((options: object) => ({ ...options, throttle: { enabled: false } })),
      },
    });
    const own = await (await probot.auth()).rest.apps.getAuthenticated({ request: { retries: 0 } }).catch((error) => {
      // While GitHub is down the App must still start.
      if (statusOf(error) === undefined || !isTransient(error)) throw error;
    });
    const unheard = manifest.default_events.filter((event) => own?.data?.events?.includes(event) === false);
    if (unheard.length > 0)
      probot.log.warn(`The App is not sent ${unheard.join(", ")}. Subscribe to that under its Permissions & events.`);
    return probot;
  } catch (error) {
    const fix = "Set APP_ID, and PRIVATE_KEY or PRIVATE_KEY_PATH, from the App's settings on GitHub.";
    throw new Problem("key", `The App cannot sign in: ${(error as Error).message}`, fix);
  }
}

/** Probot's set-up reads its manifest from the current folder, and would send the App's deliveries through smee.io. */
async function register(url?: string): Promise<void> {
  if (url !== undefined && !/^https?:\/\/[^/\s]/.test(url))
    throw new Problem("usage", `${url} is not a web address.`, "Give one such as https://dg.example.com.");
  const saved = resolve(".env");
  const folder = await mkdtemp(join(tmpdir(), "dev-genius-setup-"));
  const address = url ? { url, hook_attributes: { url } } : { url: "https://github.com/apps" };
  await writeFile(join(folder, "app.yml"), JSON.stringify({ ...manifest, ...address }));
  process.chdir(folder);
  process.env.NO_SMEE_SETUP = "true";
  const { run } = await import("probot");
  const server = await run(() => undefined, {
    updateEnv(values) {
      const lines = ["APP_ID", "PRIVATE_KEY", "WEBHOOK_SECRET"].map((name) =>
        `${name}=${values[name]}`.replace(/\r?\n/g, "\\n"),
      );
      appendFileSync(saved, `\n${lines.join("\n")}\n`, { mode: 0o600 });
      return values;
    },
  });
  await askedToStop();
  await server.stop();
  await rm(folder, { recursive: true });
}
