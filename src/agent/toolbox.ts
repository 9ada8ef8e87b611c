import type Anthropic from "@anthropic-ai/sdk";
import { z } from "zod";
import { bullets } from "../text/wording.ts";
import { contentOf } from "./history.ts";
import { InvalidCall, inputSchema, type Output, parseInput, type Tool, ToolError } from "./tool.ts";

export type Conclusion<T> =
  | { kind: "result"; value: T }
  | { kind: "question"; question: string; options: string[] }
  | { kind: "blocked"; cause: string; reason: string };

export interface Answer {
  result: Anthropic.ToolResultBlockParam;
  /** False when the call named no tool or did not fit the schema. */
  valid: boolean;
  isBad?: boolean;
  /** The rest of the turn is not run. */
  halts?: boolean;
}

export interface ExpertTools<T> {
  tools: Tool[];
  /** An object schema, offered as the tool `submit`. */
  result: z.ZodType<T>;
  /** The causes for which the model may declare itself blocked. With none, it is not offered that. */
  blockers?: string[];
  /** False where nobody is to be asked. */
  mayAsk?: boolean;
  /** Called on each valid submit. What it lists goes back to the model, at most twice. */
  objections?: (value: T) => Promise<string[]>;
}

const MOST_OBJECTIONS = 2;

const SUBMIT = "Hand in your result, and end. Nobody reads anything else.";
const HELD = "Not run, since an earlier call in this turn went wrong. Deal with that, then make this call again.";
const ASK =
  "End with one question, which may wait days for a person. Only where the likely readings lead to different products and the repository does not settle it. Otherwise choose, and list an assumption.";
const BLOCKED = "End, since the assignment cannot be done. Say what you expected and found, and what would resolve it.";
const Question = z.object({
  question: z.string().trim().min(1),
  options: z.array(z.string().trim().min(1)).min(2).max(4).describe("Your choice first"),
});

/** The tools of one conversation, with those that end it. */
export class Toolbox<T> {
  private objected = 0;

  constructor(private readonly given: ExpertTools<T>) {}

  definitions(): Anthropic.Tool[] {
    return [
      ...this.given.tools,
      { name: "submit", description: SUBMIT, input: this.given.result },
      ...(this.given.mayAsk === false ? [] : [{ name: "ask", description: ASK, input: Question }]),
      ...(this.given.blockers ? [{ name: "blocked", description: BLOCKED, input: this.blocker }] : []),
    ].map(({ name, description, input }) => ({
      name,
      description,
      input_schema: inputSchema(input) as Anthropic.Tool.InputSchema,
    }));
  }

  /** A model may write a whole task in one turn, since a call that counts on an `earlier` one waits if that went wrong. */
  async answer(
    call: Anthropic.ToolUseBlock,
    lastTurn: boolean,
    earlier: Answer[] = [],
  ): Promise<Answer | Conclusion<T>> {
    const answer = (output: Output): Answer => {
      const { text, images = [], isBad } = typeof output === "string" ? { text: output } : output;
      const said = text.trim() ? text : "(no output)";
      const content = images.length > 0 ? contentOf(said, images) : said;
      return { result: { type: "tool_result", tool_use_id: call.id, content }, valid: true, isBad };
    };
    const isMilestone = this.given.tools.find(({ name }) => name === call.name)?.isMilestone;
    const isInTheWay = ({ result, isBad, halts }: Answer): boolean | undefined =>
      call.name === "submit" ? !lastTurn && (result.is_error || isBad) : halts || (isMilestone && result.is_error);
    try {
      if (earlier.some(isInTheWay)) throw new InvalidCall(HELD);
      if (call.name === "ask" && this.given.mayAsk !== false)
        return { kind: "question", ...parseInput(Question, call.input) };
      if (call.name === "blocked" && this.given.blockers)
        return { kind: "blocked", ...parseInput(this.blocker, call.input) };
      if (call.name === "submit") return await this.submit(call.input, lastTurn);
      return answer(await this.find(call.name).run(call.input));
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      const result = { ...answer(error.message).result, is_error: true };
      return { result, valid: !(error instanceof InvalidCall), halts: isMilestone };
    }
  }

  private get blocker(): z.ZodType<{ cause: string; reason: string }> {
    const causes = this.given.blockers ?? [];
    return z.object({ cause: z.enum(causes).default(`${causes[0]}`), reason: z.string().trim().min(1) });
  }

  private async submit(input: unknown, lastTurn: boolean): Promise<Conclusion<T>> {
    const value = parseInput(this.given.result, input);
    const objections = (await this.given.objections?.(value)) ?? [];
    // With no turn left to mend it, a flawed result still tells the gate more than none.
    if (objections.length === 0 || this.objected === MOST_OBJECTIONS || lastTurn) return { kind: "result", value };
    this.objected++;
    const advice = "Not accepted. Mend the following, then submit the whole result again.";
    throw new ToolError(`${advice}\n${bullets(objections)}`);
  }

  private find(name: string): Tool {
    const tool = this.given.tools.find((candidate) => candidate.name === name);
    if (tool) return tool;
    const names = this.definitions().map((known) => known.name);
    throw new InvalidCall(`There is no tool ${name}. The tools are ${names.join(", ")}.`);
  }
}

/** One short line that tells a watcher what a call is about. */
export function hintOf(input: unknown): string {
  const { command, pattern, path } = Object(input) as Record<string, unknown>;
  const subject = command ?? pattern ?? path;
  if (typeof subject !== "string") return "";
  return [...subject.replace(/[\s\p{C}]+/gu, " ").trim()].slice(0, 80).join("");
}
