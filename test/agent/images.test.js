import { expect, test } from "vitest";
import { contentOf, History } from "../../src/agent/history.ts";
import { png } from "../support/images.js";
import { call, lastMessage, play, submit, tool } from "./harness.js";

const image = (bytes, more) => ({ mediaType: "image/png", bytes, ...more });
const block = (bytes) => ({
  type: "image",
  source: { type: "base64", media_type: "image/png", data: bytes.toString("base64") },
});
const small = png(56, 28);

test("a brief and a tool's result hold images, which cost by their size", async () => {
  const screen = png(1920, 1080);
  const tools = [tool("look", async () => ({ text: "The page", images: [image(screen)] }))];
  const images = [image(small, { caption: "From the issue" })];
  const { end, requests } = await play([call("look", {}), submit()], { tools, images });
  expect(end.kind).toBe("result");
  expect(lastMessage(requests[0])).toMatchObject([{ text: "Do the task." }, { text: "From the issue" }, block(small)]);
  expect(lastMessage(requests[1])[0].content).toEqual([{ type: "text", text: "The page" }, block(screen)]);
  expect(requests[1].usage.cache_creation_input_tokens).toBeGreaterThan(2691);
  expect(requests[1].usage.cache_creation_input_tokens).toBeLessThan(2691 + 900);
});

test("images count against the budget before the call, and not by their bytes", async () => {
  const limits = { dollars: 0.06 };
  const heavy = image(Buffer.concat([small, Buffer.alloc(200_000)]));
  expect((await play([submit()], { limits, images: [heavy] })).end.kind).toBe("result");
  const many = await play([submit()], { limits, images: Array(4).fill(image(small)) });
  expect(many).toMatchObject({ end: { kind: "budget" }, requests: [] });
});

test.each([
  [101, small, 100],
  [6, Buffer.alloc(3_750_000), 4],
])("of %i images, those that a request has no room for become a note", (count, bytes, kept) => {
  const history = new History("System", []);
  const content = contentOf("Look", [image(bytes)]);
  for (let turn = 0; turn < count; turn++) history.addUser([{ type: "tool_result", tool_use_id: "a", content }]);
  const shown = history.prompt().messages.map((message) => message.content[0].content[1]);
  expect(shown.findIndex(({ type }) => type !== "image")).toBe(kept);
  expect(shown.at(-1).text).toContain("no room");
});

test.each([
  ["Could not process", [image(Buffer.from("<svg/>"))]],
  ["does not match", [image(small, { mediaType: "image/jpeg" })]],
  ["8000 pixels", [image(png(8001, 1))]],
  ["2000 pixels", [image(png(2001, 1)), ...Array(20).fill(image(small))]],
])("the stand-in refuses an image: %s", async (message, images) => {
  const { requests } = await play([submit()], { images });
  expect(requests).toMatchObject([{ status: 400, error: expect.stringContaining(message) }]);
});
