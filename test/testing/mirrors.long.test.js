import { expect, test } from "vitest";
import { manifest } from "../proof/support.js";
import { needs } from "../support/needs.js";
import { labWith, serve } from "./sandboxed.js";

const NODE = { "package.json": manifest("node --test", { dependencies: { wanted: "1" } }) };
const PYTHON = '[project]\nname = "a"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["wanted"]\n';
const POM = `<project><modelVersion>4.0.0</modelVersion><artifactId>a</artifactId>
  <parent><groupId>a</groupId><artifactId>wanted</artifactId><version>1</version></parent></project>`;

/** For each program, the machine's settings that name a mirror, and a project that wants a package. */
const MANAGERS = {
  npm: (url) => ({ home: { ".npmrc": `registry=${url}` }, files: NODE, setup: "npm install" }),
  pnpm: (url) => ({ home: { ".npmrc": `registry=${url}` }, files: NODE, setup: "pnpm install" }),
  yarn: (url) => ({
    home: {
      ".npmrc": `registry=${url}`,
      ".yarnrc.yml": `npmRegistryServer: ${url}\nunsafeHttpWhitelist: [mirror.test, localhost]`,
    },
    files: NODE,
    setup: "yarn install --no-immutable",
  }),
  pip: (url) => ({
    home: { ".pip/pip.conf": `[global]\nindex-url = ${url}\ntrusted-host = mirror.test` },
    setup: "python3 -m pip download wanted",
  }),
  uv: (url) => ({
    home: { ".config/uv/uv.toml": `[[index]]\nurl = "${url}"\ndefault = true` },
    files: { "pyproject.toml": PYTHON },
    setup: "uv sync",
  }),
  poetry: (url) => ({
    sandbox: { hosts: [new URL(url).host] },
    files: { "pyproject.toml": `${PYTHON}[[tool.poetry.source]]\nname = "own"\nurl = "${url}"` },
    setup: "poetry lock",
  }),
  go: (url) => ({
    home: { ".config/go/env": `GOPROXY=${url}` },
    files: { "go.mod": "module a\ngo 1.19\nrequire example.test/wanted v1.0.0" },
    setup: "go mod download",
  }),
  cargo: (url) => ({
    home: { ".cargo/config.toml": `[source]\ncrates-io.replace-with = "own"\nown.registry = "sparse+${url}"` },
    files: { "Cargo.toml": '[package]\nname = "a"\nversion = "1.0.0"\n[dependencies]\nwanted = "1"', "src/lib.rs": "" },
    setup: "cargo fetch",
  }),
  mvn: (url) => ({
    home: {
      ".m2/settings.xml": `<settings><mirrors><mirror><id>own</id><mirrorOf>central</mirrorOf><url>${url}</url></mirror></mirrors></settings>`,
    },
    files: { "pom.xml": POM },
    setup: "mvn -B validate",
  }),
};

// A name is reached only through the proxy, while some programs go to localhost directly.
const CASES = Object.keys(MANAGERS).flatMap((tool) => ["mirror.test", "localhost"].map((host) => [tool, host]));

test.for(CASES)("%s asks the mirror at %s from the sandbox", async ([tool, host], context) => {
  needs(context, tool);
  const { asked, port } = await serve(404);
  const { testbed, base } = await labWith(context, MANAGERS[tool](`http://${host}:${port}/`));
  const { detail } = await testbed.runCommand(base, "true").catch((problem) => problem);
  expect(asked.join("\n"), detail).toMatch(/^GET \/.*(wanted|config\.json)/m);
});
