// Fails when an import in src/ points up the layers, leaves the limits of its own, or makes a cycle.
// docs/architecture.md describes the layers.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";

const SRC = join(import.meta.dirname, "../src");
const DOORS = ["action.ts", "app.ts", "cli"];
const LAYERS = [
  ...["install", "coordinator", "steps", "expert", "agent", "quality", "proof", "testing", "syntax", "spec"],
  ...["conventions", "blackboard", "github", "report", "settings", "workspace", "pipeline", "domain", "text"],
];
/** The layers that do no I/O, with the only packages that each may import. */
const PURE = { pipeline: ["node:crypto", "fastest-levenshtein"], domain: ["zod"] };
const A_STEP = /^steps\/(?!shared\/|plugin\/hooks\.ts$)[^/]+\//;
const IMPORT = /^(?:import |(?:import|export) [^;=]* from )"([^"]+)";|\bimport\("([^"]+)"\)/gm;

const layerOf = (path) => path.split("/")[0];

function faultOf(file, specifier) {
  const layer = layerOf(file);
  if (DOORS.includes(layer)) return null;
  if (!LAYERS.includes(layer)) return "its folder is not one of the layers";
  if (specifier === "node:process") return "only the doors read the environment or exit";
  if (!specifier.startsWith(".")) return PURE[layer]?.includes(specifier) === false ? `${layer}/ is pure` : null;
  const target = join(dirname(file), specifier);
  if (LAYERS.indexOf(layerOf(target)) < LAYERS.indexOf(layer)) return "imports point down the layers";
  return layer === "coordinator" && A_STEP.test(target) ? "coordinator/ names no step" : null;
}

function fail(message) {
  console.error(message);
  process.exitCode = 1;
}

/** By file, the files that it imports, if only for a type. */
const imports = new Map();
for (const file of readdirSync(SRC, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
  const specifiers = [...readFileSync(join(SRC, file), "utf8").matchAll(IMPORT)].map(
    ([, eager, lazy]) => eager ?? lazy,
  );
  for (const specifier of specifiers) {
    const fault = faultOf(file, specifier);
    if (fault) fail(`src/${file} may not import ${specifier}: ${fault}.`);
  }
  const own = specifiers.filter((specifier) => specifier.startsWith("."));
  imports.set(file, new Set(own.map((specifier) => join(dirname(file), specifier))));
}

const visited = new Set();
function visit(file, path) {
  if (path.includes(file)) {
    const cycle = [...path.slice(path.indexOf(file)), file].map((each) => `src/${each}`);
    return fail(`${cycle.join(" imports ")}: that is a cycle. Move what they share to a file of its own.`);
  }
  if (visited.has(file)) return;
  visited.add(file);
  for (const target of imports.get(file) ?? []) visit(target, [...path, file]);
}
for (const file of imports.keys()) visit(file, []);
