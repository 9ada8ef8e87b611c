import type { Duplex } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import type { Service } from "../../domain/outputs/recipe.ts";
import type { Launch, Launcher } from "./launcher.ts";
import { openRelay, type Relay } from "./relay.ts";
import { serverFor } from "./servers/index.ts";

const START_SECONDS = 180;

/** Its message is what the service printed. */
export class ServiceFailure extends Error {}

export interface Running {
  open(port: number): Promise<Duplex | null>;
  /** Throws a ServiceFailure if it had ended by itself, or could not save its data. */
  stop(): Promise<void>;
}

/** A known server must answer as one that has started. Any other need only listen. */
async function answers(relay: Relay, { image, ports }: Service): Promise<boolean> {
  const server = serverFor(image);
  const main = ports.find(({ container }) => container === server?.port) ?? ports[0];
  const stream = await relay.open(Number(main?.container));
  if (!stream) return false;
  if (server?.greeting.length) stream.write(server.greeting);
  const isReady =
    !server ||
    (await new Promise<boolean>((resolve) => {
      stream.once("data", (data: Buffer) => resolve(server.isReady(data.toString("latin1"))));
      for (const event of ["end", "close"]) stream.on(event, () => resolve(false));
    }));
  stream.end().resume();
  return isReady;
}

/** Starts a service and waits until it answers. */
export async function start(
  service: Service,
  launcher: Launcher,
  launch: Omit<Launch, "pipes">,
  signal?: AbortSignal,
): Promise<Running> {
  const relay = openRelay();
  let hasEnded = false;
  const ended = launcher.run({ ...launch, seconds: launch.seconds + 2 * START_SECONDS, pipes: relay.pipes });
  const gone = ended
    .catch(() => null)
    .then(() => {
      hasEnded = true;
      relay.destroy();
    });
  async function stop(fault = hasEnded && "It ended by itself."): Promise<void> {
    relay.hangUp();
    await gone;
    const { exitCode, output } = await ended;
    signal?.throwIfAborted();
    if (fault || (launch.into && exitCode !== 0))
      throw new ServiceFailure(`${output.slice(-2000).trim()}\n${fault || "Its data was not saved."}`.trim());
  }

  const late = AbortSignal.any([AbortSignal.timeout(START_SECONDS * 1000), ...(signal ? [signal] : [])]);
  // A question that is never answered ends with the service.
  late.addEventListener("abort", relay.hangUp);
  for (let pause = 10; !(await answers(relay, service)); pause = Math.min(1.2 * pause, 250)) {
    if (late.aborted) await stop(`It did not answer within ${START_SECONDS} seconds.`);
    if (hasEnded) await stop();
    await delay(pause);
  }
  late.removeEventListener("abort", relay.hangUp);
  return { open: relay.open, stop: () => stop() };
}
