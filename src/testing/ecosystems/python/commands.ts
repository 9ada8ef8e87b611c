import { posix } from "node:path";
import type { Ecosystem } from "../ecosystem.ts";

const TOOLS = "pip|setuptools|wheel|uv|poetry|virtualenv|tox[\\w-]*|nox";
const UV_RUN =
  /\buv run((?: (?:(?:--(?:(?:only-|no-)?group|extra|with(?:-\w+)?|python|resolution)|-p) \S+|-(?!m )\S+))*) (\S+)/;

export const installs: Ecosystem["installs"] = {
  own: /^((uv )?pip3? install( -[^re]\S*)* ((-e )?\.|-r requirements\.txt)|(uv sync|poetry (install|sync))( (-v+|--(locked|frozen|inexact|dev|all-extras|all-packages|no-(interaction|root|ansi))))*)$/,
  toolchain: new RegExp(
    `^((uv )?venv|virtualenv|uv python|poetry (config|env|self)|((uv )?pip3?|pipx|uv tool) install( (-\\S+|(${TOOLS})([=<>~[]\\S*)?))+$)`,
  ),
  other:
    /^((uv )?pip3? (un)?install|pip-sync|uv (pip sync|sync|add|lock|tool install)|(pipx|poetry|pdm|pipenv|flit) (install|sync|add)|setup\.py (develop|install))/,
};

/** `uv run` installs what its flags ask for on the way, so that becomes a command of its own. */
function withoutUvRun(command: string): string {
  const [whole, flags = "", program = ""] = UV_RUN.exec(command) ?? [];
  if (!whole || !/^(\w+=\S* )*uv run/.test(command) || /--(directory|project|package|script|env-file)\b/.test(flags))
    return command;
  const groups = flags.replaceAll("--only-group", "--group").match(/--(group|extra)[ =]\S+|--all-groups/g);
  const added = [...flags.matchAll(/--with(-requirements|-editable)?[ =](\S+)/g)].map(
    ([, kind, name]) => `${kind ? `-${kind[1]} ` : ""}${name}`,
  );
  return [
    ...(groups ? [`uv sync ${groups.join(" ")}`] : []),
    ...(added.length > 0 ? [`uv pip install ${added.join(" ")}`] : []),
    command.replace(whole, () => (/^-m$|\.py$/.test(program) ? `python ${program}` : program)),
  ].join("\n");
}

/** Packages go into the project's own environment, beside those that it has. One that uv made has no pip. */
export const adapt: Ecosystem["adapt"] = (command, { files }, dir) => {
  const hasUv = files.has(posix.join(dir, "uv.lock"));
  const text = withoutUvRun(command)
    .replace(/\buv sync\b(?!.*--inexact)/, "uv sync --inexact")
    .replace(/\buv sync\b(?!.*--(frozen|locked|upgrade|resolution))/, hasUv ? "uv sync --frozen" : "uv sync");
  if (!/\bpip3? install /.test(text)) return text;
  const inside = text.replace(/ --(system|user|break-system-packages)(?= |$)/g, "");
  return hasUv ? inside.replace(/(?<!\S)(uv |python[\d.]* -I?m )?pip3? install /g, "uv pip install ") : inside;
};
