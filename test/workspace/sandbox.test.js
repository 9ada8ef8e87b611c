import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { totalmem } from "node:os";
import { dirname, join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { limitsFrom } from "../../src/workspace/sandbox/limits.ts";
import { cannotStart, unsupportedSystem } from "../../src/workspace/sandbox/problems.ts";
import { openPlainShell, openSandbox } from "../../src/workspace/sandbox/sandbox.ts";
import { needs } from "../support/needs.js";
import { cleanEnv, makeRepo, tempDir, writeFiles } from "../support/repos.js";

const KEY = "dummy-key-0123456789";
const CLIENT = `const to = process.argv[2];
require("net").connect(/^\\d+$/.test(to) ? { port: Number(to), host: "localhost" } : { path: to })
  .on("error", (error) => console.log(error.code)).end("ping").pipe(process.stdout);`;

const configWith = (changes) => ({
  home: join(tempDir(), "home"),
  hostEnv: cleanEnv,
  env: {},
  ports: [],
  mounts: [],
  ...changes,
});

async function opened(open, changes, files = { ".github/ci.yml": "on: push\n" }) {
  const root = makeRepo({ "client.cjs": CLIENT, "sub/a.txt": "a", ...files });
  const shell = await open(configWith(changes));
  return { root, run: (command, options) => shell.run(command, { root, seconds: 60, ...options }) };
}

/** The sandbox, and the plain shell as its control. */
function both(context, changes, files) {
  needs(context, "bubblewrap");
  return Promise.all([opened(openSandbox, changes, files), opened(openPlainShell, changes, files)]);
}

async function serve(...address) {
  const server = createServer({ allowHalfOpen: true }, (socket) => {
    socket.resume().on("end", () => socket.end("pong"));
  }).listen(...address);
  onTestFinished(() => server.close());
  await once(server, "listening");
  return server.address().port;
}

function programs(dir, scripts) {
  for (const [path, script] of Object.entries(scripts)) {
    writeFiles(dir, { [path]: `#!/bin/sh\n${script}\n` });
    chmodSync(join(dir, path), 0o755);
  }
}

/** Whether a process that names `marker` in its arguments is alive. */
function isRunning(marker) {
  return readdirSync("/proc").some((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(marker);
    } catch {
      return false;
    }
  });
}

describe.for([
  ["the sandbox", openSandbox, ["bubblewrap"], "setsid"],
  ["the plain shell", openPlainShell, [], ""],
])("%s", ([, open, tools, detach]) => {
  const shell = (context, changes) => {
    needs(context, ...tools);
    return opened(open, changes);
  };

  test("gives the exit code and both streams in order, without colours", async (context) => {
    const { run } = await shell(context);
    const result = await run("printf '\\033[31ma\\033[0m'; printf b >&2; printf c >/dev/stderr; printf é; exit 3");
    expect(result).toEqual({ exitCode: 3, timedOut: false, output: "abcé" });
  });

  test("starts in the given folder, and fails when it is missing", async (context) => {
    const { run } = await shell(context);
    expect((await run("ls", { cwd: "sub" })).output).toBe("a.txt\n");
    expect((await run("ls", { cwd: "gone" })).exitCode).toBe(1);
  });

  test("cuts the middle of long output", async (context) => {
    const { output } = await (await shell(context)).run("seq 2000000");
    expect(output.length).toBeLessThan(101_000);
    expect(output).toMatch(/^1\n2\n[\d\n]+\[\d+ characters cut\]\n[\d\n]+\n2000000\n$/);
  });

  test("rebuilds the environment, with proxies only for network commands", async (context) => {
    const proxies = { https_proxy: "http://127.0.0.1:9", HTTP_PROXY: `http://user:${KEY}@127.0.0.1:9` };
    const hostEnv = { ...cleanEnv, ...proxies, LANG: "C.UTF-8", ANTHROPIC_API_KEY: KEY, "INPUT_GITHUB-TOKEN": KEY };
    const { run } = await shell(context, { hostEnv, env: { A: "1", B: "1" } });
    const offline = (await run("env", { env: { B: "2" } })).output;
    const online = (await run("env", { network: true })).output;
    expect(offline.split("\n")).toEqual(expect.arrayContaining(["CI=true", "LANG=C.UTF-8", "A=1", "B=2"]));
    expect(offline).not.toContain("https_proxy");
    expect(online).toContain("https_proxy=http://127.0.0.1:9");
    expect(offline + online).not.toContain(KEY);
  });

  test("keeps HOME from one command to the next", async (context) => {
    const { run } = await shell(context);
    await run("echo kept > ~/cache");
    expect((await run("cat ~/cache")).output).toBe("kept\n");
  });

  test.for(["exit", "time-out", "abort"])("leaves no child after: %s", async (ending, context) => {
    const controller = new AbortController();
    const { run, root } = await shell(context, { signal: controller.signal });
    const child = `${detach} bash -c 'touch started; sleep 300; true' ${root}/child &`;
    const last = ending === "exit" ? "until [ -e started ]; do sleep 0.01; done" : "sleep 300";
    const running = run(`${child} ${last}`, { seconds: ending === "time-out" ? 0.5 : 60 });
    if (ending === "abort") {
      await vi.waitUntil(() => existsSync(join(root, "started")), 30_000);
      controller.abort(new Error("stopped"));
      await expect(running).rejects.toThrow("stopped");
    } else {
      const expected = ending === "exit" ? { exitCode: 0, timedOut: false } : { exitCode: null, timedOut: true };
      expect(await running).toMatchObject(expected);
    }
    if (existsSync("/proc")) await expect.poll(() => isRunning(`${root}/child`), { timeout: 30_000 }).toBe(false);
  });
});

describe("a sandboxed command", () => {
  test("cannot read a key from another process or from the host's HOME", async (context) => {
    const home = tempDir();
    writeFiles(home, { ".npmrc": KEY });
    const hostEnv = { ...cleanEnv, HOME: home, ANTHROPIC_API_KEY: KEY };
    const [sandbox, plain] = await both(context, { hostEnv });
    const holder = spawn("sleep", ["300"], { env: hostEnv, stdio: "ignore" });
    onTestFinished(() => holder.kill());
    for (const command of [`cat /proc/${holder.pid}/environ`, `cat ${home}/.npmrc`]) {
      expect((await plain.run(command)).output).toContain(KEY);
      expect((await sandbox.run(command)).output).not.toContain(KEY);
    }
    const { output } = await sandbox.run("cat /proc/[0-9]*/environ");
    expect(output).toContain("CI=true");
    expect(output).not.toContain(KEY);
  });

  test.for([
    ["outside its checkout", (outside) => `echo x > ${outside}/file`, (_, outside) => join(outside, "file")],
    [
      "through a symlink",
      (outside) => `ln -s ${outside} out; echo x > out/file`,
      (_, outside) => join(outside, "file"),
    ],
    ["into .git", () => "echo x > .git/file", (root) => join(root, ".git/file")],
    ["into .github", () => "echo x > .github/file", (root) => join(root, ".github/file")],
    ["by moving .github", () => "mv .github moved", (root) => join(root, "moved")],
  ])("cannot write %s", async ([, command, target], context) => {
    const [sandbox, plain] = await both(context);
    const outside = tempDir();
    expect((await sandbox.run(command(outside))).exitCode).toBe(1);
    expect(existsSync(target(sandbox.root, outside))).toBe(false);
    await plain.run(command(outside));
    expect(existsSync(target(plain.root, outside))).toBe(true);
  });

  test("cannot create .github, and is refused where that is a link", async (context) => {
    const [sandbox, plain] = await both(context, {}, {});
    const command = "mkdir -p .github/workflows";
    expect([(await sandbox.run(command)).exitCode, (await plain.run(command)).exitCode]).toEqual([1, 0]);
    const root = makeRepo({ a: "a" });
    symlinkSync(tempDir(), join(root, ".github"));
    await expect(sandbox.run("true", { root })).rejects.toMatchObject({ kind: "sandbox" });
  });

  test("writes in its checkout and in the listed folders only, and can use git and mktemp", async (context) => {
    const [mounted, readable, writable] = [tempDir(), tempDir(), tempDir()];
    const [{ run }] = await both(context, { mounts: [mounted] });
    const folders = [mounted, readable, writable].join(" ");
    const command = `touch new $(mktemp); git status --short; for d in ${folders}; do ls $d; touch $d/x 2>&-; echo $?; done`;
    expect((await run(command, { readable: [readable], writable: [writable] })).output).toBe("?? new\n1\n1\n0\n");
    expect(readdirSync(writable)).toEqual(["x"]);
  });

  test("sees only the needed part of /etc", async (context) => {
    const [{ run }] = await both(context);
    const names = (await run("ls /etc")).output.split("\n");
    expect(names).toContain("passwd");
    expect(names.filter((name) => /shadow|resolv|ssh|npmrc/.test(name))).toEqual([]);
  });

  test("reaches no loopback server or Unix socket of the host", async (context) => {
    const [sandbox, plain] = await both(context);
    const socket = join(tempDir(), "socket");
    await serve(socket);
    const port = await serve(0, "127.0.0.1");
    for (const [to, error] of [
      [port, "ECONNREFUSED\n"],
      [socket, "ENOENT\n"],
    ]) {
      expect((await plain.run(`node client.cjs ${to}`)).output).toBe("pong");
      expect((await sandbox.run(`node client.cjs ${to}`)).output).toBe(error);
    }
    expect((await sandbox.run(`node client.cjs ${port}`, { network: true })).output).toBe("pong");
  });

  test("reaches a forwarded port and not its neighbour", async (context) => {
    const [forwarded, neighbour] = [await serve(0, "127.0.0.1"), await serve(0, "127.0.0.1")];
    const [sandbox, plain] = await both(context, { ports: [forwarded, forwarded] });
    const command = `node client.cjs ${forwarded}; node client.cjs ${neighbour}; wait; exit 4`;
    expect(await sandbox.run(command)).toMatchObject({ exitCode: 4, output: "pongECONNREFUSED\n" });
    expect((await plain.run(command)).output).toBe("pongpong");
  });

  test("runs the toolchains on PATH and sees nothing private beside them", async (context) => {
    const home = tempDir();
    const nvm = ".nvm/versions/node/v20";
    const secrets = [
      ".cargo/credentials.toml",
      ".local/lib/key",
      ".local/bin/key",
      `${nvm}/etc/npmrc`,
      "conda/.condarc",
    ];
    secrets.push("app/.env", "app/bin/key", "app/node_modules/.bin/key", "work/_temp/bin/key", "key");
    writeFiles(home, Object.fromEntries(secrets.map((path) => [path, `${KEY}\n`])));
    writeFiles(home, { ".nvm/.git/HEAD": "", ".nvm/nvm.sh": "", "app/.git/HEAD": "", "app/lib/a": "", "lib/a": "" });
    writeFiles(home, { [`${nvm}/lib/id`]: "1", ".pyenv/versions/id": "2", ".rustup/id": "3", "conda/lib/id": "4" });
    writeFiles(home, { ".volta/tools/id": "5", "setup-pnpm/node_modules/pnpm/id": "6" });
    const tools = {
      [`${nvm}/bin/tool1`]: 'cat "$(dirname "$0")/../lib/id"',
      ".pyenv/shims/tool2": 'cat "$PYENV_ROOT/versions/id"',
      ".cargo/bin/tool3": 'cat "$RUSTUP_HOME/id"',
      "conda/bin/tool4": 'cat "$(dirname "$0")/../lib/id"',
      ".volta/bin/tool5": 'cat "$VOLTA_HOME/tools/id"',
      "setup-pnpm/node_modules/.bin/tool6": 'cat "$(dirname "$0")/../pnpm/id"',
    };
    tools["sdk/go/bin/tool7"] = 'cat "$(dirname "$0")/../pkg/tool/id"';
    writeFiles(home, { "sdk/go/pkg/tool/id": "7" });
    programs(home, tools);
    const path = [...Object.keys(tools), ...secrets].map((file) => join(home, file, ".."));
    const hostEnv = {
      PATH: [...path, cleanEnv.PATH].join(":"),
      HOME: home,
      RUNNER_TEMP: join(home, "work/_temp"),
      PNPM_HOME: join(home, "setup-pnpm/node_modules/.bin"),
    };
    const [sandbox, plain] = await both(context, { hostEnv });
    expect((await sandbox.run("for n in 1 2 3 4 5 6 7; do tool$n; done")).output).toBe("1234567");
    const search = `grep -rl ${KEY} ${home} | wc -l`;
    expect((await sandbox.run(search)).output).toBe("0\n");
    expect((await plain.run(search)).output).toBe(`${secrets.length}\n`);
  });
});

describe("limits", () => {
  // Each program is small, and ends by itself.
  const hold = (megabytes) =>
    `node -e 'const held = Buffer.alloc(${megabytes} * 2 ** 20, 1); setTimeout(() => held, 20_000)'`;

  test.for([
    ["one process's memory", hold(200), "memoryMegabytes"],
    ["the memory of several, one of them detached", `setsid ${hold(70)} & ${hold(70)}`, "memoryMegabytes"],
    ["files in memory", "head -c 70M /dev/zero | tee /tmp/a > /dev/shm/a; sleep 20", "memoryMegabytes"],
    ["processes", "for n in {1..60}; do sleep 20 & done; wait", "processes"],
    ["threads", "UV_THREADPOOL_SIZE=60 node -e 'fs.stat(`.`, () => setTimeout(() => {}, 20_000))'", "processes"],
  ])("end a command for %s, and name the setting", async ([, command, setting], context) => {
    const limits = { memoryMegabytes: 128, processes: 48 };
    const [{ run }] = await both(context, limits);
    const { exitCode, timedOut, exceeded, output } = await run(command);
    expect([exitCode, timedOut]).toEqual([null, false]);
    expect(exceeded).toMatch(new RegExp(`limit of ${limits[setting]} .*sandbox\\.${setting}`));
    expect(output).toContain(exceeded);
  });

  test("count neither reserved addresses nor shared pages twice", async (context) => {
    const [{ run }] = await both(context, { memoryMegabytes: 128 });
    const wasm = "node -e 'const held = new WebAssembly.Memory({ initial: 16_000 }); setTimeout(() => held, 500)'";
    const forks = "printf -v held %20000000s; for n in {1..10}; do (sleep 1; true) & done; wait";
    expect(await run(`${wasm} && ${forks}`)).toEqual({ exitCode: 0, timedOut: false, output: "" });
  });

  test("hold with no settings, in the kernel too", async (context) => {
    const [{ run }] = await both(context);
    const [processes, score] = (await run("ulimit -Hu; cat /proc/self/oom_score_adj")).output.split("\n");
    expect(Number(processes)).toBeLessThanOrEqual(limitsFrom({}).processes + 1024);
    expect(score).toBe("1000");
    expect(limitsFrom({}).memoryMegabytes * 2 ** 20).toBeLessThan(totalmem());
  });
});

describe("a toolchain behind a link", () => {
  const READS_PREFIX = 'cat "$(dirname "$(realpath "$0")")/../lib/id"';

  function links(dir, targets) {
    for (const [path, target] of Object.entries(targets)) {
      mkdirSync(dirname(join(dir, path)), { recursive: true });
      symlinkSync(target, join(dir, path));
    }
  }

  test("runs, through chains, linked folders and a personal folder of programs", async (context) => {
    const [dir, home] = [tempDir(), tempDir()];
    for (const n of [1, 2, 3, 4, 5]) {
      writeFiles(dir, { [`cache/${n}/lib/id`]: `${n}` });
      programs(dir, { [`cache/${n}/bin/tool`]: READS_PREFIX });
    }
    writeFiles(dir, { "flat/id": "6", "global/node_modules/needed/id": "7", "venv/lib/a": "" });
    programs(dir, {
      "flat/tool": 'cat "$(dirname "$(realpath "$0")")/id"',
      "global/node_modules/tool/bin/tool": 'cat "$(dirname "$(realpath "$0")")/../../needed/id"',
      "venv/bin/tool": `exec ${dir}/venv/bin/python`,
    });
    links(dir, {
      "path/tool1": `${dir}/cache/1/bin/tool`,
      "path/tool2": "../alternatives/tool",
      "alternatives/tool": `${dir}/cache/2/bin/tool`,
      "path/tool3": `${dir}/versions/current/bin/tool`,
      "versions/current": "../cache/3",
      "path/tool5": `${dir}/venv/bin/tool`,
      "venv/bin/python": `${dir}/cache/5/bin/tool`,
      "path/tool6": "../flat/tool",
      "path/tool7": "../global/node_modules/tool/bin/tool",
      "path/loop": "loop",
      "path/dangling": "../gone",
    });
    links(home, { ".local/bin/tool4": `${dir}/cache/4/bin/tool` });
    const hostEnv = { HOME: home, PATH: `${dir}/path:${home}/.local/bin:${cleanEnv.PATH}` };
    const [sandbox] = await both(context, { hostEnv });
    expect((await sandbox.run("for n in 1 2 3 4 5 6 7; do tool$n; done")).output).toBe("1234567");
  });

  test("shows nothing private beside its target", async (context) => {
    const [dir, home] = [tempDir(), tempDir()];
    const secrets = ["key", "notes/key", ".ssh/key", "app/bin/key", "app/lib/key", "temp/bin/key"];
    writeFiles(home, { ...Object.fromEntries(secrets.map((path) => [path, KEY])), "app/.git/HEAD": "" });
    programs(home, { tool: "echo 1", "notes/tool": "echo 2", "app/bin/tool": "", "temp/bin/tool": "" });
    const targets = ["tool", "notes/tool", "app/bin/tool", "temp/bin/tool", ".ssh/key", ".ssh"];
    links(dir, Object.fromEntries(targets.map((target, index) => [`tool${index}`, join(home, target)])));
    const hostEnv = { HOME: home, RUNNER_TEMP: join(home, "temp"), PATH: `${dir}:${cleanEnv.PATH}` };
    const [sandbox] = await both(context, { hostEnv });
    expect((await sandbox.run(`tool0; tool1; grep -Rls ${KEY} ${home} ${dir}`)).output).toBe("1\n2\n");
  });
});

test("Maven starts, since the JVM finds HOME in the user database too", async (context) => {
  needs(context, "bubblewrap", "mvn");
  const home = join(tempDir(), "home");
  const pom =
    "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>a</artifactId><version>1</version></project>";
  const { run } = await opened(openSandbox, { home }, { "pom.xml": pom });
  expect(await run("mvn -B -o validate")).toMatchObject({ exitCode: 0 });
  expect(existsSync(join(home, ".m2/repository"))).toBe(true);
});

describe("opening the sandbox names the fix", () => {
  const linux = test.runIf(process.platform === "linux");

  linux("when bubblewrap is not installed", async () => {
    const opening = openSandbox(configWith({ hostEnv: { PATH: tempDir() } }));
    await expect(opening).rejects.toMatchObject({
      kind: "sandbox",
      fix: expect.stringContaining("install bubblewrap"),
    });
  });

  linux("when bubblewrap is refused a namespace", async () => {
    const [dir, detail] = [tempDir(), "bwrap: setting up uid map: Permission denied"];
    programs(dir, { bwrap: `echo '${detail}' >&2; exit 1` });
    const opening = openSandbox(configWith({ hostEnv: { PATH: dir } }));
    await expect(opening).rejects.toMatchObject({ kind: "sandbox", detail, fix: expect.stringContaining("sysctl") });
  });

  linux("when a mount is missing", async () => {
    await expect(openSandbox(configWith({ mounts: [join(tempDir(), "gone")] }))).rejects.toThrow("sandbox.mounts");
  });

  test("under AppArmor and on macOS", () => {
    const refusal = "bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted";
    expect(cannotStart(refusal, true).fix).toContain("kernel.apparmor_restrict_unprivileged_userns=0");
    expect(unsupportedSystem("darwin").fix).toContain("--no-sandbox");
  });
});
