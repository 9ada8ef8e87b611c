import { createHash } from "node:crypto";
import { imagesIn, imageTokens } from "./images.js";

const BYTES_PER_TOKEN = 3.5;

export function digest(...parts) {
  return createHash("sha256").update(JSON.stringify(parts)).digest("base64url");
}

/** A string is short for one text block. */
export function blocksOf(content) {
  return typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
}

export function textOf(content) {
  return blocksOf(content)
    .map((block) => block.text ?? "")
    .join("\n");
}

export function tokensOf(block) {
  const images = imagesIn(block);
  const text = JSON.stringify(block, images.length > 0 ? (_, value) => (images.includes(value) ? "" : value) : null);
  return images.reduce((sum, image) => sum + imageTokens(image), Math.ceil(Buffer.byteLength(text) / BYTES_PER_TOKEN));
}

/**
 * The request as the model reads it: tools, system, messages. Each block comes with the hash and the tokens of the
 * prompt up to and including it. Cache markers are no part of either.
 */
export function flatten(body) {
  const parts = [
    ["tools", body.tools ?? []],
    ["system", blocksOf(body.system)],
    ...body.messages.map((message) => [message.role, blocksOf(message.content)]),
  ];
  const prompt = [];
  for (const [role, blocks] of parts) {
    for (const { cache_control: marker, ...block } of blocks) {
      const before = prompt.at(-1) ?? { hash: "", tokens: 0 };
      prompt.push({
        role,
        block,
        marker,
        hash: digest(before.hash, role, block),
        tokens: before.tokens + tokensOf(block),
      });
    }
  }
  if (body.cache_control) {
    const last = prompt.findLast(({ block }) => block.type !== "thinking");
    last.automatic = body.cache_control;
  }
  return prompt;
}

/** Binds a thinking block to its model and to everything before it. */
export function sign(model, prefixHash, thinking) {
  return `${model}:${digest(prefixHash, thinking)}`;
}

/** The same for every request of one conversation. */
export function conversationKey(body) {
  return digest(body.model, textOf(body.system), textOf(body.messages[0].content));
}
