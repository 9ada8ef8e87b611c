import { createInterface } from "node:readline/promises";
import type { Worker } from "../coordinator/host.ts";
import { stepTitle } from "../report/sections/summary.ts";
import { outcomeLines } from "../report/terminal/lines.ts";
import { logLine } from "../text/escape.ts";
import { dollars } from "../text/wording.ts";
import type { Secrets } from "../workspace/secrets.ts";

/** Lines that stay and, on a terminal, one at the bottom that shows what is happening and what it has cost. */
export class Terminal {
  readonly interactive = Boolean(process.stdin.isTTY && process.stdout.isTTY);
  private spentBefore = 0;
  /** What each running step has spent so far. */
  private readonly spending = new Map<string, number>();
  private doing = "";

  constructor(private readonly secrets: Secrets) {}

  print(...lines: string[]): void {
    this.showLive("");
    for (const line of lines) process.stdout.write(`${this.safe(line)}\n`);
  }

  warn(...lines: string[]): void {
    this.showLive("");
    for (const line of lines) process.stderr.write(`${this.safe(line)}\n`);
  }

  /** Empty if the person gives no answer or closes the input. */
  async ask(question: string): Promise<string> {
    const reader = createInterface({ input: process.stdin, output: process.stdout });
    const closed = new Promise<string>((resolve) => reader.once("close", () => resolve("")));
    const answer = await Promise.race([reader.question(question).catch(() => ""), closed]);
    reader.close();
    return answer.normalize("NFKC").trim();
  }

  readonly report: Worker["report"] = (activity) => {
    const { unit } = activity;
    if ("state" in activity) {
      this.spentBefore = activity.state.spent.dollars;
      this.spending.delete(activity.unit.key);
      this.doing = "";
    }
    if (activity.kind === "finished") return this.print(...outcomeLines(activity.state, activity.unit));
    if (activity.kind === "started") this.print(`… ${stepTitle(activity.state, activity.unit)}`);
    if (activity.kind === "spend") this.spending.set(`${unit?.key}`, activity.dollars);
    const task = unit?.subject === "task" ? `${unit.tasks.join()} ` : "";
    if (activity.kind === "tool") this.doing = `${task}${activity.name} ${activity.hint}`.trim();
    if (activity.kind === "note") this.doing = `${task}${activity.text}`;
    const line = `    [${dollars([...this.spending.values()].reduce((sum, spent) => sum + spent, this.spentBefore))}] ${this.doing}`;
    if (process.stdout.isTTY) this.showLive(line);
    else if (activity.kind === "tool" || activity.kind === "note") this.print(line);
  };

  private showLive(line: string): void {
    if (process.stdout.isTTY)
      process.stdout.write(`\r\u001b[2K${this.safe(line).slice(0, (process.stdout.columns || 80) - 1)}`);
  }

  private safe(line: string): string {
    return logLine(this.secrets.redact(line));
  }
}
