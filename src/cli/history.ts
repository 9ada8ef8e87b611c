import { writeFile } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { type Command, InvalidArgumentError, Option } from "commander";
import { Problem } from "../domain/errors/problem.ts";
import { blobsOf } from "../domain/outputs/pages.ts";
import { fold } from "../pipeline/fold/fold.ts";
import { isIdle, needsSchedule } from "../pipeline/state.ts";
import { coverageReport } from "../report/description/report.ts";
import { recordOf } from "../report/run/record.ts";
import { coverageOf } from "../report/sections/coverage.ts";
import { narrator } from "../report/sections/events.ts";
import { headline } from "../report/sections/summary.ts";
import { coverageLines, statusLines, waitLines } from "../report/terminal/lines.ts";
import type { Secrets } from "../workspace/secrets.ts";
import type { BoardReader, History } from "./boards.ts";
import type { Terminal } from "./terminal.ts";
import { UserRepository } from "./user-repository.ts";

const POLL_MS = { local: 1_000, remote: 5_000 };

interface Options {
  run?: string;
  remote?: string;
  at?: number;
  follow?: boolean;
  json?: boolean;
  html?: boolean;
}

/** Adds the commands that only read a run, and so work for one on GitHub too. */
export function addHistory(program: Command, terminal: Terminal, secrets: Secrets): void {
  const reading = (name: string, description: string, at: string): Command =>
    program
      .command(name)
      .description(description)
      .option("--run <id>", "such as local-2 or 12-1, or an issue's number (default: the latest local run)")
      .option("--remote <name>", "the git remote that holds an issue's runs (default: origin)")
      .option("--at <n>", at, eventNumber);

  reading("log", "Print a run's events", "print the state that event n left")
    .addOption(new Option("-f, --follow", "keep printing new events until the run ends").conflicts("at"))
    .action(async (options: Options) => {
      const reader = await open(options);
      const history = upTo(await reader.read(), options.at);
      if (options.follow) await follow(reader, history, terminal);
      else for (const line of options.at ? stateLines(history) : logLines(history)) terminal.print(line);
    });

  reading("report", "Print the coverage report as Markdown, or all of a run as JSON or HTML", "as it stood at event n")
    .addOption(new Option("--json", "print JSON").conflicts("html"))
    .option("--html", "print a page that opens offline; at a terminal, save it as dg-<run>.html")
    .action(async (options: Options) => {
      const reader = await open(options);
      const { state, entries } = upTo(await reader.read(), options.at);
      if (!options.json && !options.html) {
        for (const line of markdown(state).split("\n")) terminal.print(line);
        return;
      }
      const record = secrets.redactAll(recordOf(state, entries));
      // The terminal rewrites what looks like a workflow command, which would change the data.
      if (options.json) return void process.stdout.write(`${JSON.stringify(record, null, 2)}\n`);
      const pictures = await reader.blobs(blobsOf(record.pictures));
      const page = (await import("../report/html/page.ts")).reportPage(record, pictures);
      if (!process.stdout.isTTY) return void process.stdout.write(page);
      const file = `dg-${state.run.replace(/[^\w-]/g, "")}.html`;
      await writeFile(file, page);
      terminal.print(`Saved ${file}. Open it in a browser.`);
    });
}

async function open({ run, remote }: Options): Promise<BoardReader> {
  return (await import("./boards.ts")).BoardReader.find(await UserRepository.find(process.cwd()), run, remote);
}

function eventNumber(text: string): number {
  const digits = text.normalize("NFKC").trim();
  if (!/^0*[1-9]\d*$/.test(digits))
    throw new InvalidArgumentError("It must be an event's number, as dg log prints it.");
  return Number(digits);
}

function upTo(history: History, last: number | undefined): History {
  if (last === undefined) return history;
  const { run, events } = history.state;
  if (last > events)
    throw new Problem("usage", `Run ${run} has no event ${last}.`, `Give a number from 1 to ${events}.`);
  const entries = history.entries.slice(0, last);
  return { entries, state: fold(entries) };
}

function logLines({ state, entries }: History): string[] {
  const tell = narrator(state);
  return entries.map(
    (entry, index) =>
      `${`${index + 1}`.padStart(4)}  ${entry.at.slice(0, 19)}Z  ${entry.type.padEnd(18)}  ${tell(entry)}`,
  );
}

function stateLines(history: History): string[] {
  const { state } = history;
  const more = state.wait ? waitLines(state, state.wait) : state.ready ? coverageLines(state) : [];
  return [...logLines(history).slice(-1), "", ...statusLines(state), ...(more.length > 0 ? ["", ...more] : [])];
}

async function follow(reader: BoardReader, first: History, terminal: Terminal): Promise<void> {
  let listened = true;
  process.stdout.once("error", () => {
    listened = false;
  });
  let history = first;
  let shown = 0;
  let failing = false;
  while (listened) {
    const { state, entries } = history;
    if (entries.length > shown) {
      for (const line of logLines(history).slice(shown)) terminal.print(line);
      shown = entries.length;
      if (state.end && !needsSchedule(state)) return;
      if (isIdle(state) && !state.end) terminal.warn(`${headline(state)}. Still following; Ctrl-C ends that.`);
    }
    await sleep(reader.isRemote ? POLL_MS.remote : POLL_MS.local);
    try {
      history = await reader.read();
      failing = false;
    } catch (error) {
      // A run outlasts a dropped connection.
      if (!(error instanceof Problem) || error.kind !== "error") throw error;
      if (!failing) terminal.warn(`${error.message} Trying again.`);
      failing = true;
    }
  }
}

function markdown(state: History["state"]): string {
  if (coverageOf(state)) return coverageReport(state, null);
  throw new Problem(
    "usage",
    `Run ${state.run} has not reached gate 8, which makes the coverage report.`,
    "dg report --html shows a run at any point.",
  );
}
