import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { composeFlow } from "../../src/settings/compose.ts";
import { parseSettings } from "../../src/settings/parse.ts";
import { discoverPlugins } from "../../src/settings/plugins/plugins.ts";
import { teamFile } from "../../src/workspace/git/team-files.ts";

const FILE = ".github/dev-genius/plugins/own/plugin.yml";
const GATE = "gates:\n  headers:\n    run: ./check\n";

/** `manifests` are by id, or by path if that has a slash. */
function start(manifests, text = "", name = "feature") {
  const files = new Map(
    Object.entries(manifests).map(([id, manifest]) => [
      id.includes("/") ? id : `plugins/${id}/plugin.yml`,
      teamFile(Buffer.from(manifest), false),
    ]),
  );
  const settings = parseSettings(text);
  const { plugins, events } = discoverPlugins(files, settings);
  const { steps } = composeFlow({ name, settings, plugins });
  return { plugins, events, steps, step: (wanted) => steps.find((def) => def.name === wanted) };
}

test("the documented manifest adds a gate, a hook, a reporter, an expert and a pack to each flow", () => {
  const [, own] = /```yaml\n(.*?)```/s.exec(readFileSync(join(import.meta.dirname, "../../docs/plugins.md"), "utf8"));
  for (const flow of ["feature", "bug", "idea"]) {
    const { step } = start({ own }, "pack: lean", flow);
    expect(step("licence-headers")).toMatchObject({ gate: "5-verify", needs: ["qa"], each: "batch" });
    expect(step("review").needs).toEqual(["licence-headers"]);
    expect(step("develop").before).toMatchObject([{ plugin: "own", kind: "hook", name: "schema" }]);
    expect(step("finish").after).toMatchObject([{ kind: "reporter", name: "release-note" }]);
    expect(step("threat-model")).toMatchObject({ uses: "note", expert: "threat-model", needs: ["scan"] });
    expect(step("plan").needs).toContain("threat-model");
    expect(step("rescan")).toBeUndefined();
  }
  expect(start({ own }, "pack: lean", "review").steps).toEqual(start({}, "", "review").steps);
});

test("plugins follow each other under one gate, and may name each other's steps", () => {
  const { step } = start({
    a: `${GATE}experts:\n  first: {prompt: One, needs: [second]}\nhooks:\n  h: {run: x, after: [gate 6, later]}`,
    b: "gates:\n  later: {run: x, gate: dg/5-verify}\nexperts:\n  second: {prompt: Two}",
  });
  expect(["headers", "later", "review", "first"].map((name) => step(name).needs)).toEqual([
    ["qa"],
    ["headers"],
    ["later"],
    ["second"],
  ]);
  expect(["review", "final-review", "later", "qa"].map((name) => step(name).after?.length)).toEqual([
    1,
    1,
    1,
    undefined,
  ]);
});

test("a manifest as people save it is the same as a clean one", () => {
  const clean = start({ own: "profile: minimal\nhooks:\n  h:\n    run: x\n    seconds: 5\n    before: [gate 4, qa]" });
  const typed = start(
    {
      "Plugins/OWN/Plugin.yaml":
        "\ufeffProfile：Minimal\r\nHOOKS:\r\n\u3000h:\r\n\u3000\u3000Run: x\r\n\u3000\u3000seconds: ５\r\n\u3000\u3000before: [Gate\u3000４, QA]\r\n",
    },
    "plugins: {profile: MINIMAL}",
  );
  const hooked = ({ steps }) => steps.filter(({ before }) => before).map(({ name }) => name);
  expect([hooked(clean), hooked(typed)]).toEqual([
    ["develop", "qa"],
    ["develop", "qa"],
  ]);
  expect(typed.plugins).toMatchObject([{ id: "own", manifest: { hooks: { h: { run: "x", seconds: 5 } } } }]);
});

test.each([
  ["", ["minimal", "standard"]],
  ["plugins: {profile: minimal}", ["minimal"]],
  ["plugins: {profile: strict}", ["minimal", "standard", "strict"]],
  ["plugins: {enable: [Strict], disable: [minimal]}", ["standard", "strict"]],
])("the settings %j switch on %j", (settings, on) => {
  const ids = ["minimal", "standard", "strict"];
  const manifests = Object.fromEntries(ids.map((id) => [id, `profile: ${id}\ngates: {${id}: {run: x}}`]));
  const { events, steps } = start(manifests, settings);
  const of = (type) => events.filter((event) => event.type === type);
  expect(of("plugin.discovered").map(({ plugin, off }) => [plugin, !off])).toEqual(
    ids.map((id) => [id, on.includes(id)]),
  );
  expect(of("plugin.activated").map(({ plugin }) => plugin)).toEqual(on);
  expect(steps.filter(({ plugin }) => plugin).map(({ name }) => name)).toEqual(on);
});

test("a broken plugin can be switched off, and no plugin leaves no trace", () => {
  expect(start({ own: "{" }, "plugins: {disable: [own]}").steps).toEqual(start({}).steps);
  expect(start({ "plugins/README.md": "Ours" }).events).toEqual([]);
});

test.each([
  ["gaets: {}", "gaets is not a setting. Did you mean gates?"],
  [`${GATE}    budget: 5`, "gates.headers.budget is not a setting. The keys here are run, seconds, gate."],
  ["gates: {headers: {gate: 5}}", "gates.headers.run is missing"],
  [`${GATE}    gate: 9`, "gates.headers.gate is 9, but must be a gate from 0 to 8."],
  [`${GATE}    seconds: soon`, 'gates.headers.seconds is "soon"'],
  [`${GATE}profile: strikt`, "Did you mean strict?"],
  ["gates: {qa: {run: x}}", "gates.qa has the name of another step"],
  ["gates: {a.b: {run: x}}", "gates.a.b needs a name"],
  ["hooks: {h: {run: x}}", "hooks.h needs before or after"],
  [
    "hooks: {h: {run: x, after: devlop}}",
    "hooks.h.after names devlop, which is not a step or a gate. Did you mean develop?",
  ],
  ["hooks: {h: {run: x, before: approval}}", "hooks.h.before names approval, which a person does"],
  ["experts: {e: {needs: [scan]}}", "experts.e.prompt is missing"],
  ["experts: {e: {prompt: p, needs: [scna]}}", "experts.e.needs names scna, which is not a step. Did you mean scan?"],
  ["experts: {e: {prompt: p, needs: [f]}, f: {prompt: p, needs: [e]}}", "experts.f makes a cycle"],
  ["packs: {core: {}}", "packs.core has the name of a built-in pack"],
  ["packs: {p: {without: [qa]}}", "packs.p.without names qa, which is gate 5", "pack: p"],
  ["packs: {p: {extends: p}}", "packs.p.extends makes a cycle", "pack: p"],
  [
    `${GATE}    gate: 7\npacks: {p: {without: [rescan]}}`,
    "gates.headers.gate is 7, which the pack leaves out",
    "pack: p",
  ],
  ["description: Nothing", "adds nothing"],
  ["gates: [", ", line 1"],
  ["#".repeat(70_000), "is over 64 KB"],
])("manifest %# is refused, naming file and field", (own, message, settings) => {
  expect(() => start({ own }, settings)).toThrow(FILE);
  expect(() => start({ own }, settings)).toThrow(message);
});

test.each([
  [
    { own: GATE },
    "plugins: {disable: [onw]}",
    "dev-genius.yml: plugins.disable names onw, which is not a plugin. Did you mean own?",
  ],
  [{}, "plugins: {enable: [own]}", "plugins/ holds none"],
  [{ own: GATE }, "plugins: {enable: [own], disable: [own]}", "and so does plugins.disable"],
  [{ "plugins/own/manifest.yml": GATE }, "", "plugins/own/ has no plugin.yml"],
  [{ "plugin/own/plugin.yml": GATE }, "", "plugin/own/plugin.yml is misplaced"],
  [{ "plugins/plugin.yml": GATE }, "", "plugins/plugin.yml is misplaced"],
  [{ "my plugin": GATE }, "", "is not named by an id"],
  [{ own: GATE, OWN: GATE }, "", "two folders"],
])("the folders %j with %j are refused", (manifests, settings, message) => {
  expect(() => start(manifests, settings)).toThrow(message);
});
