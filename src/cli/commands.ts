import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { connect } from "../agent/client.ts";
import { latestRun, startRun } from "../coordinator/orders.ts";
import { Run } from "../coordinator/run.ts";
import type { Command } from "../domain/command.ts";
import { Problem } from "../domain/problem.ts";
import { coverageLines, statusLines, waitLines } from "../report/terminal.ts";
import { SETTINGS_PATH } from "../settings/schema.ts";
import { drive, EXIT, give } from "./drive.ts";
import type { Ending } from "./endings.ts";
import { LOCAL_PREFIX, type Local, orderFor } from "./local.ts";

const MAX_TITLE = 100;

export async function start(local: Local, name: "plan" | "run", text: string, ending?: Ending): Promise<number> {
  const { host, user, terminal } = local;
  const body = text.trim().replaceAll("\r\n", "\n");
  if (!body) throw new Problem("usage", "The request is empty.", `Say what you want: dg ${name} "add a --json flag"`);
  const base = { branch: await user.branch(), sha: await user.head() };
  connect(local.worker.model);
  await mentionUncommitted(local);

  const [first = "", ...rest] = body.split("\n");
  const long = first.length > MAX_TITLE;
  const title = long ? `${first.slice(0, MAX_TITLE).replace(/\s+\S*$/, "")}…` : first.replace(/^#+ /, "");
  const request = { title, body: long ? body : rest.join("\n").trim(), notes: [], issue: null };
  let run: Run | null = null;
  while (!run)
    run = await startRun(
      host,
      orderFor({ name, text: "" }),
      { prefix: LOCAL_PREFIX, request, base },
      await latestRun(host, LOCAL_PREFIX),
    );
  terminal.print(`Run ${run.state.run}, from ${base.branch} at ${base.sha.slice(0, 10)}.`);
  return drive(local, run, ending);
}

export async function steer(local: Local, run: Run, command: Command, ending?: Ending): Promise<number> {
  await give(local, run, command);
  return drive(local, run, ending);
}

export function status({ terminal }: Local, { state }: Run): number {
  terminal.print(...statusLines(state));
  if (state.wait) terminal.print("", ...waitLines(state, state.wait));
  if (state.ready) terminal.print("", ...coverageLines(state));
  return EXIT.done;
}

export async function findRun({ host }: Local, id: string | undefined): Promise<Run> {
  const run = id ? await Run.open(host, id) : await latestRun(host, LOCAL_PREFIX);
  if (!run)
    throw new Problem(
      "usage",
      `This repository has no run${id ? ` ${id}` : ""}.`,
      'Start one with dg run "<request>".',
    );
  return run;
}

async function mentionUncommitted({ user, terminal }: Local): Promise<void> {
  if (await user.hasUncommittedWork())
    terminal.print("You have uncommitted work. The run starts from your last commit, and neither sees nor touches it.");
  const { branch, text } = await user.settingsFile();
  const onDisk = await readFile(join(user.root, SETTINGS_PATH), "utf8").catch(() => null);
  const same = (a: string | null, b: string | null): boolean =>
    a?.replaceAll("\r", "").trim() === b?.replaceAll("\r", "").trim();
  if (!same(onDisk, text))
    terminal.print(`Settings are read from ${SETTINGS_PATH} as committed on ${branch}, which differs from your copy.`);
}
