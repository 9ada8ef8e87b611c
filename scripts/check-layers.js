// Fails when an import in src/ points up the layers, or leaves the limits of its own. docs/architecture.md describes them.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path/posix";

const SRC = join(import.meta.dirname, "../src");
const DOORS = ["action.ts", "app.ts", "cli"];
const LAYERS = [
  ...["install", "coordinator", "steps", "expert", "agent", "quality", "proof", "testing", "syntax", "spec"],
  ...["blackboard", "github", "report", "settings", "workspace", "pipeline", "domain", "text"],
];
/** The layers that do no I/O, with the only packages that each may import. */
const PURE = { pipeline: ["node:crypto"], domain: ["zod"] };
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

for (const file of readdirSync(SRC, { recursive: true }).filter((name) => name.endsWith(".ts"))) {
  for (const [, eager, lazy] of readFileSync(join(SRC, file), "utf8").matchAll(IMPORT)) {
    const fault = faultOf(file, eager ?? lazy);
    if (!fault) continue;
    console.error(`src/${file} may not import ${eager ?? lazy}: ${fault}.`);
    process.exitCode = 1;
  }
}
