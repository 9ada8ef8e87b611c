import { createServer, type IncomingMessage, type Server } from "node:http";
import type { Probot } from "probot";
import type { Service } from "./service.ts";
import { Uploads } from "./uploads.ts";

/** GitHub sends nothing larger. */
const MAX_BODY = 25 * 2 ** 20;
const MAX_HELD = 4 * MAX_BODY;
/** GitHub has given up by then. */
const TIMEOUT_MS = 10_000;

type Answer = [status: number, text: string];
const TOO_LARGE: Answer = [413, "The body is larger than any delivery."];
const BUSY: Answer = [503, "There is no room for this now. It will be read from the delivery log."];

/** Answers each delivery before working on it. Probot's own middleware reads a body of any size, and logs a forged one. */
export function createReceiver(probot: Probot, service: Service): Server {
  const uploads = new Uploads(MAX_HELD);

  async function receive(request: IncomingMessage): Promise<Answer> {
    const header = (name: string): string => `${request.headers[name] ?? ""}`;
    const signature = header("x-hub-signature-256");
    const [event, guid] = [header("x-github-event"), header("x-github-delivery")];
    if (!signature) return [401, "The delivery is not signed."];
    if (!event || !guid) return [400, "X-GitHub-Event or X-GitHub-Delivery is missing."];
    if (Number(header("content-length")) > MAX_BODY) return TOO_LARGE;
    const arrived = await uploads.read(request, MAX_BODY);
    if (!Buffer.isBuffer(arrived)) return arrived === "evicted" ? BUSY : TOO_LARGE;
    const body = arrived.toString();
    if (!body || !(await probot.webhooks.verify(body, signature)))
      return [401, "The signature does not match. WEBHOOK_SECRET must be the App's webhook secret."];
    return service.take({ guid, event, payload: JSON.parse(body) }) ? [202, "Accepted."] : BUSY;
  }

  async function answer(request: IncomingMessage): Promise<Answer> {
    const route = `${request.method} ${request.url?.split("?")[0]}`;
    if (route === "GET /ping") return [200, "PONG"];
    if (route === "GET /pending") return [200, `${service.pending}`];
    // Probot's set-up registers the root, though its default is another path.
    if (route !== `POST ${probot.webhookPath}` && route !== "POST /") return [404, "Not found."];
    const result = await receive(request).catch((): Answer => [400, "The body is cut short, or is not JSON."]);
    if (result[0] !== 202) probot.log.warn(`A delivery was refused. ${result[1]}`);
    return result;
  }

  return createServer({ requestTimeout: TIMEOUT_MS, connectionsCheckingInterval: 1_000 }, async (request, response) => {
    const [status, text] = await answer(request);
    response.writeHead(status, { "content-type": "text/plain" }).end(text);
    // The rest of a refused body is dropped as it comes, so that the sender gets to read the answer.
    request.resume();
  });
}
