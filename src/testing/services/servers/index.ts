import { mysql } from "./mysql.ts";
import { postgres } from "./postgres.ts";
import { redis } from "./redis.ts";
import { parseImage, type Server } from "./server.ts";

const SERVERS = [postgres, mysql, redis];

export function serverFor(image: string): Server | undefined {
  return SERVERS.find(({ images }) => images.test(parseImage(image).name));
}
