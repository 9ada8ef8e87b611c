import type Anthropic from "@anthropic-ai/sdk";
import { asProblem, Problem } from "../domain/errors/problem.ts";
import type { Image } from "../domain/image.ts";
import { affordableOutput, charge, type ModelChoice, type Spend, type Usage, worstCost } from "./budget.ts";
import { callModel } from "./call.ts";
import type { Model } from "./client.ts";
import { contentOf, History, type Reply, type UserBlock } from "./history.ts";
import { type Answer, type Conclusion, type ExpertTools, hintOf, Toolbox } from "./toolbox.ts";
import { keepingWarm } from "./warm.ts";

/** `dollars` is the total of this conversation so far, and `inFlight` the most that a call under way can add. */
export type Progress =
  { kind: "tool"; name: string; hint: string } | { kind: "spend"; dollars: number; inFlight: number };

export type End<T> =
  Conclusion<T> | { kind: "no-result"; reason: string } | { kind: "budget" } | { kind: "problem"; problem: Problem };

export interface AgentOptions<T> extends ExpertTools<T> {
  model: Model;
  choice: ModelChoice;
  system: string;
  brief: string;
  /** They follow the brief. */
  images?: Image[];
  limits: { turns: number; seconds: number; dollars: number };
  onProgress?: (progress: Progress) => void;
  /** What people have said since it was last asked. It ends the next message. */
  news?: () => Promise<string>;
  signal?: AbortSignal;
}

/** Thinking counts as output, so a call with less than `least` would be cut off before it said anything. */
const OUTPUT_TOKENS = { least: 2000, usual: 32_000, most: 64_000 };
const MOST_NUDGES = 3;
const FEW_TURNS = 3;

/** Runs one conversation to its end. It never rejects, so what was spent is always known. */
export async function runAgent<T>(options: AgentOptions<T>): Promise<{ spend: Spend; end: End<T> }> {
  const { limits, signal } = options;
  const stop = new AbortController();
  const timer = setTimeout(() => stop.abort(), limits.seconds * 1000);
  const spend = { dollars: 0, turns: 0, inputTokens: 0, cachedTokens: 0, outputTokens: 0 };
  let end: End<T>;
  try {
    const choice = options.model.offer(options.choice);
    const ended = AbortSignal.any(signal ? [signal, stop.signal] : [stop.signal]);
    end = await new Conversation({ ...options, choice }, spend, ended).run();
  } catch (error) {
    if (signal?.aborted) {
      end = { kind: "problem", problem: new Problem("error", "The step was interrupted.", "Run it again.") };
    } else if (stop.signal.aborted && error instanceof Error && error.name === "AbortError") {
      end = noResult(`The model gave no result within ${limits.seconds} seconds.`);
    } else {
      end = { kind: "problem", problem: asProblem(error) };
    }
  }
  clearTimeout(timer);
  return { spend, end };
}

class Conversation<T> {
  private readonly toolbox: Toolbox<T>;
  private readonly history: History;
  private outputTokens = OUTPUT_TOKENS.usual;
  private shrunk = false;
  private nudges = 0;

  constructor(
    private readonly options: AgentOptions<T>,
    private readonly spend: Spend,
    private readonly signal: AbortSignal,
  ) {
    this.toolbox = new Toolbox(options);
    this.history = new History(options.system, this.toolbox.definitions());
  }

  async run(): Promise<End<T>> {
    const { model, choice, brief, images = [], limits, onProgress } = this.options;
    const announce = (inFlight: number): void => onProgress?.({ kind: "spend", dollars: this.spend.dollars, inFlight });
    const onUsage = (usage: Usage): void => {
      charge(this.spend, choice.price, usage);
      announce(0);
    };
    await this.tell(contentOf(brief, images));
    while (this.turnsLeft > 0) {
      const call = { model, choice, prompt: this.history.prompt(), signal: this.signal, onUsage };
      let since = 0;
      const reply = await callModel({
        ...call,
        mostTokens: this.history.mostTokens,
        maxTokens: () => {
          since = Date.now();
          const most = this.maxTokens();
          if (most !== null) announce(worstCost(choice.price, this.history.mostTokens, most));
          return most;
        },
      });
      if (!reply) return { kind: "budget" };
      this.spend.turns++;
      const cached = Boolean(reply.usage.cache_read_input_tokens || reply.usage.cache_creation_input_tokens);
      // Half the money, so that a renewal which finds the entry gone still leaves enough for the next turn.
      const affordable = (): boolean => cached && this.affordable(1 / 2) >= OUTPUT_TOKENS.least;
      const end = await keepingWarm({ ...call, since, affordable }, () => this.handle(reply));
      if (end) return end;
    }
    return noResult(`The model gave no result within ${limits.turns} turns.`);
  }

  private get turnsLeft(): number {
    return this.options.limits.turns - this.spend.turns;
  }

  /** The output tokens that this share of the money left still buys. */
  private affordable(share: number): number {
    const dollars = this.options.limits.dollars - this.spend.dollars;
    return affordableOutput(this.options.choice.price, this.history.mostTokens, dollars * share);
  }

  private maxTokens(): number | null {
    const affordable = this.affordable(1);
    this.shrunk = affordable < this.outputTokens;
    return affordable < OUTPUT_TOKENS.least ? null : Math.min(affordable, this.outputTokens);
  }

  /** A reply that did not end of its own accord is discarded: a call cut short can look complete. */
  private async handle(reply: Reply): Promise<End<T> | undefined> {
    switch (reply.stop_reason) {
      case "tool_use":
      case "end_turn":
      case "stop_sequence":
      case "pause_turn": {
        this.history.addReply(reply);
        const calls = reply.content.filter((block) => block.type === "tool_use");
        if (calls.length > 0) return this.answer(calls);
        if (reply.stop_reason === "pause_turn") return undefined;
        const advice = "Nobody reads prose here. Go on with the tools, and call submit when you are done.";
        return this.nudge([text(advice)], "answering without a tool call");
      }
      case "max_tokens": {
        if (this.shrunk) return { kind: "budget" };
        this.outputTokens = OUTPUT_TOKENS.most;
        const advice = "Your reply ran past the output limit and was discarded; no call in it ran. Take smaller steps.";
        return this.nudge([text(advice)], "running past the output limit");
      }
      case "schema_enforcement_failed": {
        const advice = "Your reply was discarded, and no call in it ran: each needs JSON that fits the tool's schema.";
        return this.nudge([text(advice)], "breaking the schema");
      }
      case "refusal":
        return noResult(`The model declined the work (${reply.stop_details?.category ?? "no reason given"}).`);
      case "model_context_window_exceeded":
        return noResult("The conversation outgrew the model's context window.");
      default:
        return noResult(`The model stopped for an unknown reason: ${reply.stop_reason}.`);
    }
  }

  private async answer(calls: Anthropic.ToolUseBlock[]): Promise<End<T> | undefined> {
    const answers: Answer[] = [];
    for (const call of calls) {
      this.options.onProgress?.({ kind: "tool", name: call.name, hint: hintOf(call.input) });
      this.signal.throwIfAborted();
      // The time limit lets a running tool finish, so that nothing still writes to the checkout afterwards.
      const answer = await unlessAborted(this.toolbox.answer(call, this.turnsLeft === 0, answers), this.options.signal);
      if ("kind" in answer) return answer;
      answers.push(answer);
    }
    const results = answers.map(({ result }) => result);
    if (!answers.some(({ valid }) => valid))
      return this.nudge(results, `making invalid calls (such as: ${results[0]?.content})`);
    this.nudges = 0;
    await this.tell(results);
    return undefined;
  }

  private async nudge(content: UserBlock[], fault: string): Promise<End<T> | undefined> {
    if (this.nudges++ === MOST_NUDGES) return noResult(`The model kept ${fault}.`);
    await this.tell(content);
    return undefined;
  }

  private async tell(content: UserBlock[]): Promise<void> {
    const news = await this.options.news?.();
    const left = this.turnsLeft;
    const warning =
      left === 1 ? "This is your last turn: call submit now." : `${left} turns are left. Finish and submit.`;
    this.history.addUser([...content, ...(news ? [text(news)] : []), ...(left <= FEW_TURNS ? [text(warning)] : [])]);
  }
}

function text(content: string): UserBlock {
  return { type: "text", text: content };
}

function noResult(reason: string): End<never> {
  return { kind: "no-result", reason };
}

function unlessAborted<V>(work: Promise<V>, signal: AbortSignal | undefined): Promise<V> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason);
    work.then(resolve, reject).finally(() => signal?.removeEventListener("abort", abort));
    if (signal?.aborted) abort();
    else signal?.addEventListener("abort", abort);
  });
}
