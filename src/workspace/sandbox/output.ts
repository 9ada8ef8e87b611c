import { withoutAnsi } from "../../text/ansi.ts";

const HEAD_CHARS = 30_000;
const TAIL_CHARS = 70_000;

/** Keeps the start and the end of what a command prints, however much that is. */
export class Output {
  private head = "";
  private tail = "";
  private total = 0;

  add(chunk: string): void {
    const room = HEAD_CHARS - this.head.length;
    this.total += chunk.length;
    this.head += chunk.slice(0, room);
    this.tail += chunk.slice(room);
    if (this.tail.length > 2 * TAIL_CHARS) this.tail = this.tail.slice(-TAIL_CHARS);
  }

  text(): string {
    if (this.total <= HEAD_CHARS + TAIL_CHARS) return withoutAnsi(this.head + this.tail);
    // Cutting between lines leaves no half of a secret, which redaction would not recognise.
    const head = this.head.slice(0, this.head.lastIndexOf("\n") + 1 || undefined);
    const end = this.tail.slice(-TAIL_CHARS);
    const tail = end.slice(end.trimEnd().indexOf("\n") + 1);
    const joined = `${head}\n[${this.total - head.length - tail.length} characters cut]\n\n${tail}`;
    return withoutAnsi(joined).replace(/\p{Cs}/gu, "");
  }
}
