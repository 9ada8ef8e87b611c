import { quote } from "../../script.ts";
import type { Server } from "./server.ts";

const SETTINGS = [
  ...["listen_addresses=127.0.0.1", "unix_socket_directories=", "fsync=off", "full_page_writes=off"],
  // Nothing is then left in /dev/shm when it is killed.
  "dynamic_shared_memory_type=mmap",
];
/** By image. PostGIS's creates its extensions; pgvector's only holds one, which must be there. */
const EXTENSIONS: Record<string, { sql: string[]; package: string }> = {
  postgis: { sql: ["CREATE EXTENSION postgis", "CREATE EXTENSION postgis_topology"], package: "postgis" },
  pgvector: { sql: ["CREATE EXTENSION vector", "DROP EXTENSION vector"], package: "postgresql-<version>-pgvector" },
};

/** Protocol 3.0. A server that has started asks for a password, or says that it knows no such user. */
const STARTUP = Buffer.from("\0\0\0\x11\0\x03\0\0user\0dg\0\0", "latin1");

export const postgres: Server = {
  name: "PostgreSQL",
  images: /^(postgres(ql)?|postgis|pgvector)$/,
  port: 5432,
  programs({ tag }) {
    const folders = (major: string): string[] =>
      [`/usr/lib/postgresql/${major}`, `/usr/pgsql-${major}`, `/{opt/homebrew,usr/local}/opt/postgresql@${major}`].map(
        (folder) => `${folder}/bin/postgres`,
      );
    const major = /(?:^|pg)(\d+)(?!\.\d+\.)/.exec(tag)?.[1];
    return [...(major ? folders(major) : []), "postgres", ...folders("*")];
  },
  packages: ({ name }) => ["postgresql", EXTENSIONS[name]?.package ?? []].flat(),
  create({ name }, env) {
    const user = env.POSTGRES_USER || env.POSTGRESQL_USERNAME || "postgres";
    const password = env.POSTGRES_PASSWORD || env.POSTGRESQL_PASSWORD;
    const database = env.POSTGRES_DB || env.POSTGRESQL_DATABASE || user;
    const method = env.POSTGRES_HOST_AUTH_METHOD || (password ? "scram-sha-256" : "trust");
    const sql = (on: string, statements: string[]): string =>
      `printf '%s\\n' ${statements.map(quote).join(" ")} | "$SERVER" --single -F -c exit_on_error=on -D data ${quote(on)} >/dev/null`;
    const extension = EXTENSIONS[name];
    return [
      `printf '%s\\n' ${quote(password || "none")} > password`,
      // The image's, where this machine has it.
      "locale=$(locale -a | grep -iE '^(en_US|C)\\.utf-?8$' | sort | tail -n 1)",
      `LC_ALL=$locale "$(dirname "$(realpath "$SERVER")")/initdb" -D data --no-sync --wal-segsize=1 --encoding=UTF8 --pwfile=password \\`,
      `  --username=${quote(user)} --auth=${quote(method)} ${env.POSTGRES_INITDB_ARGS ?? ""} >/dev/null`,
      ...(database === "postgres" ? [] : [sql("postgres", [`CREATE DATABASE "${database.replaceAll('"', '""')}"`])]),
      ...(extension ? [sql(database, extension.sql)] : []),
    ].join("\n");
  },
  options: (port) => `-D data -p ${port} ${SETTINGS.map((setting) => `-c ${setting}`).join(" ")}`,
  signals: { save: "INT", discard: "QUIT" },
  greeting: STARTUP,
  isReady: (answer) => !answer.includes("C57P03"),
};
