import { quote } from "../../script.ts";
import type { Server } from "./server.ts";

export const redis: Server = {
  name: "Redis or Valkey",
  images: /^(redis|valkey)$/,
  port: 6379,
  programs: ({ name }) => [`${name}-server`, "redis-server", "valkey-server"],
  packages: () => ["redis-server"],
  create: () => "mkdir data",
  options(port, { path }, env) {
    // The official images read no variable.
    const password = path.includes("bitnami") && (env.REDIS_PASSWORD || env.VALKEY_PASSWORD);
    return `--port ${port} --bind 127.0.0.1 --dir data${password ? ` --requirepass ${quote(password)}` : ""}`;
  },
  signals: { save: "TERM", discard: "KILL" },
  greeting: Buffer.from("PING\r\n"),
  isReady: (answer) => !answer.startsWith("-LOADING"),
};
