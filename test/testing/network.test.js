import { describe, expect, test } from "vitest";
import { sourcesOf } from "../../src/testing/install/sources.ts";
import { Repository } from "../../src/workspace/git/repository.ts";
import { manifest } from "../proof/support.js";
import { startRegistry, TINY, TOKEN } from "../support/registry.js";
import { cleanEnv, tempDir } from "../support/repos.js";
import { labWith, serve, setUp } from "./sandboxed.js";

const refusal = (host) => ({ message: expect.stringContaining(host), fix: expect.stringContaining("sandbox.hosts") });

describe("set-up", () => {
  test("does not reach the host's loopback, directly or through the proxy", async (context) => {
    const { asked, port } = await serve();
    const url = `http://127.0.0.1:${port}`;
    const setup = `curl -fsS --noproxy '*' ${url} || curl -fsS --noproxy '' ${url} || curl -fsSp --noproxy '' ${url}`;
    await expect(setUp(context, { setup })).rejects.toMatchObject(refusal(`127.0.0.1:${port}`));
    expect(asked).toEqual([]);
  });

  test("reaches the registry that the base's settings name, wherever that is", async (context) => {
    const { asked, port } = await serve();
    const files = {
      "package.json": manifest("node --test", { dependencies: { tiny: "1" } }),
      ".npmrc": `registry=http://127.0.0.1:${port}/\nupdate-notifier=false\n`,
    };
    await expect(setUp(context, { files })).rejects.toMatchObject({ message: expect.not.stringContaining("refused") });
    expect(asked.join()).toContain("/tiny");
  });

  test("does not reach it by a lockfile's name that resolves to it", async (context) => {
    const { asked, port } = await serve();
    const url = `http://inside.test:${port}/a.tgz`;
    const options = {
      files: { "yarn.lock": `a@1:\n  resolved "${url}"\n` },
      setup: `curl -f ${url} || curl -fp ${url}`,
    };
    await expect(setUp(context, options)).rejects.toMatchObject(refusal(`inside.test:${port}`));
    expect(asked).toEqual([]);
  });

  test("reaches what the settings list, on that port alone, and says what else it tried", async (context) => {
    const [listed, forwarded, other] = [await serve(), await serve(), await serve()];
    const sandbox = { hosts: [`*.listed.test:${listed.port}`], ports: [forwarded.port] };
    const urls = [`a.listed.test:${listed.port}`, `localhost:${forwarded.port}`, `a.listed.test:${other.port}`];
    const notes = [];
    const setup = `for url in ${urls.join(" ")}; do curl -fs $url; curl -fsp $url; echo; done`;
    const got = await setUp(context, { setup, sandbox, onProgress: (text) => notes.push(text) });
    expect(got).toBe("servedserved\nservedserved\n\n");
    expect(other.asked).toEqual([]);
    expect(notes.at(-1)).toMatch(new RegExp(`a.listed.test:${other.port}.*sandbox.hosts`));
  });

  test("looks a host up once, however often it connects", async (context) => {
    const { port } = await serve();
    const names = [];
    const lookup = async (name) => names.push(name) && [{ address: "127.0.0.1", family: 4 }];
    const setup = `for _ in 1 2; do curl -fs a.test:${port}; curl -fsp a.test:${port}; done`;
    const got = await setUp(context, { setup, sandbox: { hosts: [`a.test:${port}`], lookup } });
    expect([got, names]).toEqual(["served".repeat(4), ["a.test"]]);
  });

  test("can talk to a server that it starts itself", async (context) => {
    const server = 'require("http").createServer((_, out) => out.end("own")).listen(8080, () => console.log())';
    expect(await setUp(context, { setup: `read < <(node -e '${server}'); curl -s localhost:8080` })).toBe("own");
  });

  test("goes through the machine's own proxy, to the base's hosts and not a change's", async (context) => {
    const [proxy, direct] = [await serve(), await serve()];
    const address = `http://user:dummy@127.0.0.1:${proxy.port}`;
    const got = await setUp(context, {
      hostEnv: { http_proxy: address, HTTPS_PROXY: address, no_proxy: "other, .near.test" },
      sandbox: { hosts: [`a.near.test:${direct.port}`] },
      files: { "yarn.lock": 'a@1:\n  resolved "http://base.invalid/a.tgz"\n' },
      change: { "yarn.lock": 'a@1:\n  resolved "http://change.invalid/a.tgz"\n' },
      setup: `for url in base.invalid/a change.invalid a.near.test:${direct.port}; do curl -fs $url; curl -fsp $url; echo; done; env | grep -c dummy; true`,
    });
    expect(got).toBe("servedserved\n\nservedserved\n0\n");
    const signIn = `Basic ${btoa("user:dummy")}`;
    expect(proxy.asked).toEqual([`GET http://base.invalid/a ${signIn}`, `CONNECT base.invalid:80 ${signIn}`, "GET /a"]);
  });

  test("regenerates a lockfile, installs and audits from a mirror on loopback that the machine names", async (context) => {
    const { npmrc, env, audited } = await startRegistry({ advisories: [] });
    const files = { ".npmrc": npmrc, "package-lock.json": '{ "lockfileVersion": 3, "packages": {} }' };
    const { testbed, base } = await labWith(context, { files, hostEnv: env, registryToken: TOKEN });
    const lockfile = { lockfileVersion: 3, packages: { "node_modules/tiny": { version: "1.0.0" } } };
    const project = {
      "package.json": '{ "dependencies": { "tiny": "1" } }',
      "package-lock.json": JSON.stringify(lockfile),
    };
    await testbed.askRegistry(project, "npm audit --json");
    expect(audited).toEqual([{ tiny: ["1.0.0"] }]);
    const tree = await testbed.addDependencies(base, [TINY]);
    expect((await testbed.runCommand(tree, "cat node_modules/tiny/index.js")).output).toBe("module.exports = 1;");
  });

  test("leaves a mirror alone that needs the person's own sign-in", async (context) => {
    const home = { ".npmrc": "registry=http://mirror.test/\n//mirror.test/:_authToken=dummy\n" };
    expect(await setUp(context, { home, setup: "ls -A ~" })).toBe("");
  });
});

test("a tree's sources are where its packages come from, and not its other links", async () => {
  const entry = { resolved: "https://npm.test/a.tgz", funding: { url: "https://no.test" } };
  const files = {
    "package.json": manifest("", { homepage: "https://no.test", dependencies: { a: "git+https://git.test/a.git" } }),
    "package-lock.json": JSON.stringify({ packages: { "node_modules/a": entry } }),
    ".npmrc": "; see https://no.test\n@a:registry=https://scope.test:8443/",
    "pnpm-lock.yaml": "a:\n  resolution: {tarball: https://pnpm.test/a.tgz}\n  deprecated: see https://no.test",
    "pyproject.toml": '[project.urls]\nhome = "https://no.test"\n[[tool.poetry.source]]\nurl = "https://poetry.test"',
    "requirements.txt": "--extra-index-url https://pip.test/simple # https://no.test",
    "go.sum": "go.test/a v1.0.0 h1:a=\n",
    "Cargo.lock": 'source = "sparse+https://cargo.test/"',
    "pom.xml":
      "<project><url>https://no.test</url><repositories><url>https://maven.test</url></repositories></project>",
    "test/fixtures/yarn.lock": 'resolved "https://no.test/a.tgz"',
    "README.md": "https://no.test",
  };
  const repository = await Repository.create(`${tempDir()}/repository`, cleanEnv);
  const sources = await sourcesOf(repository, await repository.edit(null, Object.entries(files)));
  expect(sources.map(({ host, port }) => `${host}:${port}`).sort()).toEqual(
    ["cargo", "git", "go", "maven", "npm", "pip", "pnpm", "poetry"]
      .map((name) => `${name}.test:443`)
      .concat("scope.test:8443"),
  );
});
