import { createHash } from "node:crypto";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:net";
import { buffer } from "node:stream/consumers";
import { afterAll, beforeAll, vi } from "vitest";
import { Remote } from "../../src/workspace/git/remote.ts";

const { overHttp } = Remote;
const FLUSH = "0000";

const packet = (text) => (text.length + 4).toString(16).padStart(4, "0") + text;
const lengthAt = (bytes, at) => Number.parseInt(bytes.toString("latin1", at, at + 4), 16);

/** Where the packets up to the first flush end, or 0 if that has yet to come. */
function endOfPackets(bytes) {
  for (let at = 0; at + 4 <= bytes.length; at += Math.max(4, lengthAt(bytes, at)))
    if (lengthAt(bytes, at) === 0) return at + 4;
  return 0;
}

/** Unless a push only deletes, a pack follows its commands, and ends in its own hash. */
function isWholePush(bytes) {
  const end = endOfPackets(bytes);
  if (end === 0 || !/\w{40} (?!0{40})\w{40} refs\//.test(bytes.toString("latin1", 0, end))) return end > 0;
  return createHash("sha1").update(bytes.subarray(end, -20)).digest().equals(bytes.subarray(-20));
}

async function relay(socket) {
  const chunks = socket[Symbol.asyncIterator]();
  async function readUntil(isWhole) {
    let bytes = Buffer.alloc(0);
    while (!isWhole(bytes)) {
      const { value, done } = await chunks.next();
      if (done) return Buffer.from(FLUSH);
      bytes = Buffer.concat([bytes, value]);
    }
    return bytes;
  }
  const hello = await readUntil((bytes) => bytes.length >= lengthAt(bytes, 0));
  const [, service, token, place] = /(git-[\w-]+) \/([^/]+)\/([^\0]+)/.exec(hello);
  const isPush = service === "git-receive-pack";
  async function ask(path, body) {
    const headers = isPush ? {} : { "git-protocol": "version=2" };
    const options = { method: body ? "POST" : "GET", auth: `x-access-token:${token}`, headers };
    const [answer] = await once(request(`http://${place}/${path}`, options).end(body), "response");
    const bytes = await buffer(answer);
    if (answer.statusCode === 200) return bytes;
    throw new Error(answer.statusCode === 401 ? "Authentication failed" : `returned error: ${answer.statusCode}`);
  }
  const greeting = await ask(`info/refs?service=${service}`);
  socket.write(isPush ? greeting.subarray(endOfPackets(greeting)) : greeting);
  for (;;) {
    const body = await readUntil(isPush ? isWholePush : endOfPackets);
    if (body.length === FLUSH.length) return socket.end();
    socket.write(await ask(service, body));
  }
}

/**
 * For a file of many jobs that is not about the way to GitHub. Their git speaks its own protocol to this process, which
 * makes the HTTP requests. The stand-in sees the same, and git need not start its HTTP helper, which saves a sixth of a job.
 */
export function bridgeGit() {
  const server = createServer({ noDelay: true }, (socket) => {
    socket.on("error", () => {});
    relay(socket).catch(({ message }) => socket.end(packet(`ERR ${message}`)));
  });
  beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
  afterAll(() => void server.close());
  vi.spyOn(Remote, "overHttp").mockImplementation((repository, url, token, options) => {
    const remote = overHttp(repository, url, token, options);
    const bridge = `git://127.0.0.1:${server.address().port}/${token}/`;
    remote.route.env.GIT_CONFIG_PARAMETERS = `'url.${bridge}.insteadOf'='http://'`;
    return remote;
  });
}
