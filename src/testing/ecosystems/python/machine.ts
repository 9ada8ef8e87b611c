import * as fs from "node:fs";
import { dirname, join, posix } from "node:path";
import { parse, stringify } from "smol-toml";
import { removeTree } from "../../../workspace/remove.ts";
import { type Machine, type Mirror, pick } from "../../../workspace/sandbox/network/mirrors.ts";
import { quote } from "../../script.ts";
import type { View } from "../../view.ts";
import type { LocalInstall, Places } from "../ecosystem.ts";
import { readText, tomlAt } from "../shared.ts";
import { membersOf } from "./managers.ts";
import { essentialNames, normal } from "./needs.ts";

// What the machine has: its mirrors, and the packages that are installed already.

export async function pipMirror({ ask }: Machine): Promise<Mirror> {
  const list = await ask("python3", "-m", "pip", "config", "list");
  const found = list.matchAll(/^(?:global|install)\.((?:extra-)?index-url|trusted-host)='(.*)'$/gm);
  const values = new Map([...found].map(([, name, value = ""]) => [name, value.replaceAll("\\n", " ")]));
  return {
    file: ".config/pip/pip.conf",
    text: ["[global]", ...[...values].map((pair) => pair.join(" = "))].join("\n"),
  };
}

export async function uvMirror({ env, home }: Machine): Promise<Mirror> {
  const all = await readText(env.XDG_CONFIG_HOME ?? join(home, ".config"), "uv/uv.toml").catch(() =>
    readText("/etc/uv/uv.toml"),
  );
  return { file: ".config/uv/uv.toml", text: stringify(pick(parse(all), /^(index|(extra-)?index-url)$/)) };
}

const LACKING = [
  "import sys, importlib.metadata as m",
  "lacking = [name for name in sys.argv[1:] if not any(m.distributions(name=name))]",
  `sys.exit(f"The machine's Python lacks {', '.join(lacking)}." if lacking else 0)`,
].join("; ");

/** The arguments with which a Python fails unless it has the runner and all that the project cannot run without. */
export function checkOf(view: View, dir: string, runner?: string): string {
  const folders = [dir, ...membersOf(view, dir)];
  const own = folders.map((folder) =>
    normal(`${tomlAt(view.texts.get(posix.join(folder, "pyproject.toml")), "project.name")}`),
  );
  const names = new Set([runner ?? [], ...folders.map((folder) => essentialNames(view, folder))].flat());
  return ["-B -c", quote(LACKING), ...[...names].filter((name) => !own.includes(name))].join(" ");
}

/** The first interpreter that has the runner: the active one, the project's own, the one on PATH, or pytest's. */
export async function borrow(
  { shell, checkout, root, view }: Places,
  dir: string,
  runner?: string,
): Promise<LocalInstall | null> {
  const own = [dir, "."].flatMap((folder) => [".venv", "venv"].map((name) => quote(join(checkout, folder, name))));
  const hasRunner = runner ? `import importlib.util as u; assert u.find_spec('${runner}')` : "";
  const poetry = view.files.has(join(dir, "poetry.lock"))
    ? `"$(cd ${quote(join(checkout, dir))} && poetry env info --path)"`
    : "";
  const script = `exec 2>/dev/null; for prefix in "$VIRTUAL_ENV" ${own.join(" ")} ${poetry} PATH "$(dirname "$(realpath "$(command -v pytest)")")/.."; do
    python="$prefix/bin/python3"; [ "$prefix" = PATH ] && python=python3
    [ -n "$prefix" ] && "$python" -B -c ${quote(hasRunner)} || continue
    echo "$prefix"; "$python" ${checkOf(view, dir)} && echo complete; exit
  done`;
  const [prefix, state] = (await shell.run(script, { root, seconds: 60 })).output.split("\n");
  if (!prefix) return null;
  return {
    isComplete: state === "complete",
    link() {
      removeTree(join(root, dir, ".venv"));
      if (prefix !== "PATH") fs.symlinkSync(prefix, join(root, dir, ".venv"));
      // A build writes this file into the package, and git ignores it.
      for (const path of [...view.files.keys()]
        .filter((path) => path.endsWith("/__init__.py"))
        .map((path) => join(dirname(path), "_version.py")))
        if (!view.files.has(path) && fs.existsSync(join(checkout, path)))
          fs.copyFileSync(join(checkout, path), join(root, path));
    },
  };
}
