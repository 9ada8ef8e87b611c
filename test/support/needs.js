import { spawnSync } from "node:child_process";

const PROBES = {
  bubblewrap: ["bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "true"],
  PostgreSQL: ["sh", "-c", "ls /usr/lib/postgresql/*/bin/postgres"],
  "Debian's Maven repository": ["test", "-d", "/usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin"],
  "Debian's pytest-cov and xdist": ["/usr/bin/python3", "-c", "import pytest_cov, xdist"],
};

/** Tells whether a tool is installed and, for the ones that can be installed yet unusable, works. */
export function has(tool, user = {}) {
  const [program, ...args] = PROBES[tool] ?? ["sh", "-c", `command -v ${tool}`];
  return spawnSync(program, args, { stdio: "ignore", cwd: "/", ...user }).status === 0;
}

/** Skips the running test, naming the tools it lacks. With DG_NO_SKIPS set it fails instead. */
export function needs(context, ...tools) {
  needsAs({}, context, ...tools);
}

/** The same, for the tools that another user, `{uid, gid}`, can reach. */
export function needsAs(user, context, ...tools) {
  const missing = tools.filter((tool) => !has(tool, user)).join(", ");
  if (!missing) return;
  if (process.env.DG_NO_SKIPS) throw new Error(`This test needs ${missing}`);
  console.warn(`skipped, needs ${missing}: ${context.task.name}`);
  context.skip(`needs ${missing}`);
}
