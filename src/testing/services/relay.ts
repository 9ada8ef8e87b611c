import { connect } from "node:http2";
import { Duplex, PassThrough } from "node:stream";
import type { Pipes } from "../../workspace/sandbox/shell.ts";

// A service has no network, so its connections travel over the standard streams of a script that runs beside it.
// HTTP/2 keeps them apart. When the input ends, as it does however this process dies, so does the service.

const SESSION = { maxSessionMemory: 256, settings: { initialWindowSize: 2 ** 20 } };

/** For `node -e`. Its argument is JSON, with further options for `net.connect`. */
export const RELAY = `
const server = require("node:http2").createServer(${JSON.stringify(SESSION)});
server.on("stream", (stream, headers) => {
  const port = Number(headers[":authority"].split(":")[1]);
  const to = { host: "127.0.0.1", port, noDelay: true, ...JSON.parse(process.argv[1]) };
  const socket = require("node:net").connect({ ...to, allowHalfOpen: true }, () => {
    if (stream.destroyed) return;
    stream.respond();
    socket.pipe(stream).pipe(socket);
  });
  socket.on("error", () => {
    if (!stream.headersSent && !stream.destroyed) stream.respond({ ":status": 502 });
    stream.end().resume();
  });
  stream.on("error", () => {}).on("close", () => socket.destroySoon());
});
process.stdin.on("end", () => process.exit());
process.stdout.on("error", () => process.exit());
server.emit("connection", require("node:stream").Duplex.from({ readable: process.stdin, writable: process.stdout }));
`;

export interface Relay {
  /** For the process that runs `RELAY`. */
  pipes: Pipes;
  /** Null if nothing listens on that port. Ending the stream closes the connection. */
  open(port: number): Promise<Duplex | null>;
  /** Ends the script's input. */
  hangUp(): void;
  /** For when the script has ended. */
  destroy(): void;
}

export function openRelay(): Relay {
  const [sent, input, output] = [new PassThrough(), new PassThrough(), new PassThrough()];
  sent.pipe(input);
  const line = Duplex.from({ readable: output, writable: sent });
  for (const stream of [sent, input, output, line]) stream.on("error", () => null);
  const session = connect("http://relay", { ...SESSION, createConnection: () => line }).on("error", () => null);
  return {
    pipes: { input, output },
    async open(port) {
      if (session.destroyed || session.closed) return null;
      const stream = session.request({ ":method": "CONNECT", ":authority": `service:${port}` }).on("error", () => null);
      const status = await new Promise((resolve) =>
        stream.on("response", (headers) => resolve(headers[":status"])).on("close", resolve),
      );
      if (status === 200) return stream;
      stream.end().resume();
      return null;
    },
    hangUp() {
      sent.unpipe(input).resume();
      input.end();
    },
    destroy: () => session.destroy(),
  };
}
