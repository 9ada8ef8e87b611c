import { quote } from "../../script.ts";
import type { Server } from "./server.ts";

/** Small files, since they are copied for each run. */
const OPTIONS = '--no-defaults --datadir="$PWD/data" --loose-innodb-log-file-size=8M --skip-name-resolve';

const text = (value: string): string => `'${value.replace(/['\\]/g, "\\$&").replaceAll("\n", "\\n")}'`;

export const mysql: Server = {
  name: "MySQL or MariaDB",
  images: /^(mysql(-server)?|mariadb|percona(-server)?)$/,
  port: 3306,
  programs: ({ name }) =>
    (name === "mariadb" ? ["mariadbd", "mysqld"] : ["mysqld", "mariadbd"]).flatMap((program) => [
      program,
      `/usr/{sbin,libexec}/${program}`,
    ]),
  packages: () => ["default-mysql-server"],
  create(_, env) {
    const value = (name: string): string => env[`MARIADB_${name}`] || env[`MYSQL_${name}`] || "";
    const [user, database] = [value("USER"), `\`${value("DATABASE").replaceAll("`", "``")}\``];
    const sql = [
      "DROP USER IF EXISTS root@'127.0.0.1', root@'::1'",
      `CREATE USER root@'%' IDENTIFIED BY ${text(value("ROOT_PASSWORD"))}`,
      "GRANT ALL ON *.* TO root@'%' WITH GRANT OPTION",
      ...(value("DATABASE") ? [`CREATE DATABASE IF NOT EXISTS ${database}`] : []),
      ...(user && user !== "root" ? [`CREATE USER ${text(user)}@'%' IDENTIFIED BY ${text(value("PASSWORD"))}`] : []),
      ...(user && value("DATABASE") ? [`GRANT ALL ON ${database}.* TO ${text(user)}@'%'`] : []),
    ];
    return [
      'if "$SERVER" --no-defaults --version | grep -q MariaDB; then',
      '  PATH=$PATH:$(dirname "$SERVER")/../bin:$(dirname "$SERVER")/../scripts',
      `  mariadb-install-db ${OPTIONS} --auth-root-authentication-method=normal --skip-test-db >/dev/null`,
      `else "$SERVER" ${OPTIONS} --initialize-insecure; fi`,
      `printf '%s;\\n' ${sql.map(quote).join(" ")} > first.sql`,
    ].join("\n");
  },
  options: (port) =>
    [
      `${OPTIONS} --port=${port} --bind-address=127.0.0.1 --socket=socket --pid-file=pid --skip-log-bin`,
      "--character-set-server=utf8mb4 --innodb-flush-log-at-trx-commit=0 --loose-mysqlx=OFF --secure-file-priv=",
      '$([ -f first.sql ] && echo "--init-file=$PWD/first.sql")',
    ].join(" "),
  signals: { save: "TERM", discard: "KILL" },
  // The server speaks first, and only once it has started.
  greeting: Buffer.alloc(0),
  isReady: () => true,
};
