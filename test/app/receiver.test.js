import { once } from "node:events";
import { request } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { createReceiver } from "../../src/coordinator/app/receiver.ts";

const MB = 2 ** 20;

test.for([
  [4, 25 * MB - 1],
  [400, MB / 4],
])("%i stalled uploads that fill the room lose it to a signed delivery", async ([count, size]) => {
  // Age decides who loses, so it must not depend on how fast this machine is.
  const clock = vi.spyOn(performance, "now").mockReturnValue(0);
  onTestFinished(() => clock.mockRestore());
  const webhooks = { verify: async (_body, signature) => signature === "right" };
  const server = createReceiver({ webhooks, log: { warn() {} } }, { take: () => true });
  server.requestTimeout = server.headersTimeout = 0;
  const sockets = [];
  server.on("connection", (socket) => sockets.push(socket));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const headers = (signature) => ({
    "x-hub-signature-256": signature,
    "x-github-event": "ping",
    "x-github-delivery": "1",
  });

  const refused = [];
  const filler = Buffer.alloc(size, " ");
  for (let index = 0; index < count; index++) {
    const stalled = request(url, { method: "POST", headers: { ...headers("wrong"), "content-length": size + 1 } });
    stalled.on("response", ({ statusCode }) => refused.push(statusCode)).on("error", () => null);
    await new Promise((resolve) => stalled.write(filler, resolve));
  }
  const arrived = () => sockets.reduce((sum, { bytesRead }) => sum + bytesRead, 0);
  await expect.poll(arrived, { timeout: 60_000 }).toBeGreaterThan(count * size);
  clock.mockReturnValue(5_000);

  for (const body of ["{}".padEnd(20_000), "{}".padEnd(5 * MB)])
    expect((await fetch(url, { method: "POST", headers: headers("right"), body })).status).toBe(202);
  await expect.poll(() => refused, { timeout: 60_000 }).toContain(503);
});
