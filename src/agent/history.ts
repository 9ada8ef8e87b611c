import type Anthropic from "@anthropic-ai/sdk";
import type { Image } from "../domain/image.ts";
import { promptTokens, type Usage } from "./budget.ts";

type Shown = Anthropic.TextBlockParam | Anthropic.ImageBlockParam;
export type UserBlock = Shown | Anthropic.ToolResultBlockParam;
export type Prompt = Pick<Anthropic.MessageStreamParams, "system" | "tools" | "messages">;
export type Reply = Pick<Anthropic.Message, "content" | "stop_reason"> &
  Partial<Pick<Anthropic.Message, "stop_details">> & { usage: Usage };
type Entry = { role: "user"; content: UserBlock[] } | { role: "assistant"; content: Anthropic.ContentBlockParam[] };

const CACHED = { cache_control: { type: "ephemeral" } } as const;
/** The API adds instructions of its own to a request with tools. */
const HIDDEN_TOKENS = 1000;
/** The API shrinks an image until it costs no more than this. */
const IMAGE_TOKENS = 4784;
/** Every request repeats all images, and may hold 100 of them and 32 MB with its text. */
const IMAGE_ROOM = { count: 100, characters: 24_000_000 };
const NO_ROOM = "(An image is left out: this conversation has no room for more. Go on by the text.)";

export function contentOf(text: string, images: Image[]): Shown[] {
  const shown = images.flatMap(({ mediaType, bytes, caption }): Shown[] => [
    ...(caption ? [{ type: "text" as const, text: caption }] : []),
    { type: "image", source: { type: "base64", media_type: mediaType, data: bytes.toString("base64") } },
  ]);
  return [{ type: "text", text }, ...shown];
}

/** A conversation that only grows, since a thinking block is signed against everything before it. */
export class History {
  private readonly fixed: Omit<Prompt, "messages">;
  private readonly entries: Entry[] = [];
  private readonly room = { ...IMAGE_ROOM };
  /** A bound on the next prompt: what the API last counted, and the most that what was added since can be. */
  mostTokens: number;

  constructor(system: string, tools: Anthropic.Tool[]) {
    this.fixed = wellFormed({ system: [{ type: "text", text: system, ...CACHED }], tools });
    this.mostTokens = HIDDEN_TOKENS + bytes(this.fixed);
  }

  addUser(content: UserBlock[]): void {
    this.entries.push({ role: "user", content: content.map((block) => this.admit(block)) });
  }

  /** Counts a block. An earlier image cannot be taken out, so it is the new one that gives way when room runs out. */
  private admit(block: UserBlock): UserBlock {
    if (block.type === "tool_result" && Array.isArray(block.content)) {
      this.mostTokens += bytes({ ...block, content: [] });
      return { ...block, content: block.content.map((part) => this.admit(part as Shown) as Shown) };
    }
    if (block.type !== "image" || block.source.type !== "base64") {
      this.mostTokens += bytes([block]);
      return wellFormed(block);
    }
    const { length } = block.source.data;
    if (this.room.count === 0 || length > this.room.characters) return this.admit({ type: "text", text: NO_ROOM });
    this.room.count--;
    this.room.characters -= length;
    this.mostTokens += IMAGE_TOKENS;
    return block;
  }

  /** The API refuses blank text, even its own, so that is left out, and so is a reply that holds nothing else. */
  addReply({ content, usage }: Reply): void {
    const kept = content.filter((block) => block.type !== "text" || block.text.trim());
    if (!kept.some((block) => block.type === "text" || block.type === "tool_use")) return;
    this.entries.push({ role: "assistant", content: wellFormed(kept) as Anthropic.ContentBlockParam[] });
    this.mostTokens = promptTokens(usage) + usage.output_tokens;
  }

  /**
   * The last user message is marked to write the cache. The one before it is marked to read what the previous call
   * wrote, because a read looks back only 20 blocks and one turn can add more.
   */
  prompt(): Prompt {
    const marked = this.entries.filter((entry) => entry.role === "user").slice(-2);
    const messages = this.entries.map((entry) =>
      entry.role === "user" && marked.includes(entry) ? mark(entry) : entry,
    );
    return { ...this.fixed, messages };
  }
}

function mark({ content }: { content: UserBlock[] }): Entry {
  const marked = content.map((block) => (block === content.at(-1) ? { ...block, ...CACHED } : block));
  return { role: "user", content: marked };
}

function bytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}

/** Replaces lone surrogates, in keys too. They are the only surrogates that JSON.stringify escapes. */
function wellFormed<T>(value: T): T {
  return JSON.parse(JSON.stringify(value).replace(/(\\\\)|\\ud[89a-f][0-9a-f]{2}/g, (_, slash) => slash ?? "\uFFFD"));
}
