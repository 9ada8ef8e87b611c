/** Anything shorter would be found in innocent text. */
const MIN_LENGTH = 8;
const MASK = "***";

/** Values that must never be pushed, posted or logged, in the encodings that tools commonly print. */
export class Secrets {
  // A private field stays out of logs and of JSON.
  #forms: string[] = [];
  readonly #shared = new Set<string>();

  constructor(values: (string | undefined)[]) {
    this.add(...values);
  }

  add(...values: (string | undefined)[]): void {
    const secrets = values.map((value) => value?.trim() ?? "").filter((value) => value.length >= MIN_LENGTH);
    this.#forms = [...new Set([...this.#forms, ...secrets.flatMap(formsOf)])];
  }

  /** Adds a secret that another program is to be given. False if it holds one that was not added for that. */
  share(value: string): boolean {
    if (this.#forms.some((form) => !this.#shared.has(form) && value.includes(form))) return false;
    for (const form of formsOf(value)) this.#shared.add(form);
    this.add(value);
    return true;
  }

  foundIn(data: string | Buffer): boolean {
    return this.#forms.some((form) => data.includes(form));
  }

  /** A copy of JSON data with every string redacted. */
  redactAll<T>(data: T): T {
    return JSON.parse(JSON.stringify(data, (_, value) => (typeof value === "string" ? this.redact(value) : value)));
  }

  redact(text: string): string {
    if (!this.foundIn(text)) return text;
    // Marking before replacing hides both of two secrets that overlap.
    const secret = new Uint8Array(text.length + 1);
    for (const form of this.#forms) {
      for (let at = text.indexOf(form); at >= 0; at = text.indexOf(form, at + form.length)) {
        secret.fill(1, at, at + form.length);
      }
    }
    let result = "";
    let end = 0;
    for (let start = secret.indexOf(1); start >= 0; start = secret.indexOf(1, end)) {
      result += text.slice(end, start) + MASK;
      end = secret.indexOf(0, start);
    }
    return result + text.slice(end);
  }
}

function formsOf(value: string): string[] {
  const bytes = Buffer.from(value);
  const hex = bytes.toString("hex");
  const json = JSON.stringify(value).slice(1, -1);
  const url = [encodeURIComponent(bytes.toString()), new URLSearchParams({ "": value }).toString().slice(1)];
  const base64 = [bytes.toString("base64"), ...[0, 1, 2].map((offset) => base64Core(bytes, offset))];
  return [
    value,
    ...[hex, hex.toUpperCase()],
    ...[json, json.replaceAll("/", "\\/")],
    ...url.flatMap((form) => [form, form.replace(/%../g, (code) => code.toLowerCase())]),
    ...base64.flatMap((form) => [form, form.replaceAll("+", "-").replaceAll("/", "_")]).flatMap(withPieces),
  ];
}

/** The characters that depend on `bytes` alone when they start `offset` bytes into a group of three. */
function base64Core(bytes: Buffer, offset: number): string {
  const encoded = Buffer.concat([Buffer.alloc(offset), bytes]).toString("base64");
  return encoded.slice(Math.ceil((offset * 4) / 3), Math.floor(((offset + bytes.length) * 4) / 3));
}

/** Encoders wrap lines at 64 or 76 characters, so a long secret is also looked for in pieces that fit on a line. */
function withPieces(form: string): string[] {
  return [form, ...(form.match(/.{24}/g) ?? [])];
}
