// Docker's client, for the commands and options that its reference gives and Dev-Genius uses; any other is refused.
// It runs no container: the one service image is this machine's redis-server, with a folder for its volume.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import * as fs from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

const [state, ...all] = process.argv.slice(2);
const IMAGES = {
  "docker.io/example/store:1": { Volumes: { "/data": {} } },
  "docker.io/library/node:22-alpine": { Volumes: null },
};
const CREATE = ["--name=", "--network=", "--hostname=", "--security-opt=", "--memory=", "--pids-limit=", "--env="];
const OPTIONS = {
  info: [],
  "image inspect": [],
  pull: ["--quiet"],
  create: CREATE,
  run: [...CREATE, "--rm", "--interactive", "--log-driver=", "--cap-drop="],
  cp: ["--archive"],
  start: [],
  stop: ["-t"],
  kill: [],
  wait: [],
  logs: ["--tail="],
  rm: ["--force", "--volumes"],
};

function fail(message) {
  console.error(message);
  process.exit(1);
}

const verb = all.splice(0, all[0] === "image" ? 2 : 1).join(" ");
if (!OPTIONS[verb]) fail(`docker: unknown command: docker ${verb}`);
const options = [];
while (/^-./.test(all[0] ?? "")) {
  const option = all.shift();
  if (!OPTIONS[verb].includes(option.replace(/=.*/s, "="))) fail(`unknown flag: ${option}`);
  options.push(option === "-t" ? `-t=${all.shift()}` : option);
}
fs.appendFileSync(join(state, "calls"), `${JSON.stringify([verb, ...options, all[0]])}\n`);

const option = (name) => options.find((text) => text.startsWith(`${name}=`))?.slice(name.length + 1);
const pulled = (image) => join(state, encodeURIComponent(image));
const folderOf = (name) => join(state, "containers", name);
const existing = (name) => (fs.existsSync(folderOf(name)) ? folderOf(name) : fail(`No such container: ${name}`));

function isRunning(name) {
  try {
    const pid = fs.readFileSync(join(folderOf(name), "pid"), "utf8");
    return !/^State:\s+Z/m.test(fs.readFileSync(`/proc/${pid}/status`, "utf8"));
  } catch {
    return false;
  }
}

async function end(name, signal) {
  if (signal && isRunning(name)) process.kill(Number(fs.readFileSync(join(folderOf(name), "pid"))), signal);
  while (isRunning(name)) await delay(10);
}

function create(image) {
  if (!fs.existsSync(pulled(image))) fail(`No such image: ${image}`);
  fs.mkdirSync(join(folderOf(option("--name")), "data"), { recursive: true });
  return folderOf(option("--name"));
}

const VERBS = {
  info: () => console.log("Server Version: 28.2.2"),
  pull: (image) => (IMAGES[image] ? fs.writeFileSync(pulled(image), "") : fail(`pull access denied for ${image}`)),
  "image inspect": (image) =>
    fs.existsSync(pulled(image)) ? console.log(JSON.stringify([{ Config: IMAGES[image] }])) : fail("No such image"),
  create,
  cp(from, to) {
    const [name, path] = (from === "-" ? to : from).split(":");
    const tar = from === "-" ? ["-x", "-C", join(existing(name), path)] : ["-c", "-C", existing(name), path.slice(1)];
    execFileSync("tar", tar, { stdio: "inherit" });
  },
  async start(name) {
    const cwd = existing(name);
    const probe = createServer();
    await new Promise((resolve) => probe.listen(0, "127.0.0.1", resolve));
    const port = `${probe.address().port}`;
    await new Promise((resolve) => probe.close(resolve));
    const args = ["--port", port, "--bind", "127.0.0.1", "--protected-mode", "no", "--dir", "data"];
    const child = spawn("redis-server", args, { cwd, stdio: "ignore", detached: true });
    fs.writeFileSync(join(cwd, "pid"), `${child.pid}`);
    fs.writeFileSync(join(cwd, "port"), port);
    child.unref();
  },
  run(image, program, flag, script, given) {
    const beside = option("--network").replace(/^container:/, "");
    if (!isRunning(beside)) fail("cannot join network of a non running container");
    const folder = create(image);
    // With no network of its own, the server is on another port than its image's.
    const to = { ...JSON.parse(given), port: Number(fs.readFileSync(join(folderOf(beside), "port"))) };
    const stdin = options.includes("--interactive") ? "inherit" : "ignore";
    const args = ["-c", 'echo -n $$ > pid; exec "$@"', "sh", program, flag, script, JSON.stringify(to)];
    spawnSync("bash", ["--norc", ...args], { cwd: folder, stdio: [stdin, "inherit", "inherit"] });
    if (options.includes("--rm")) fs.rmSync(folder, { recursive: true, force: true });
  },
  stop: (name) => existing(name) && end(name, "SIGTERM"),
  kill: (name) => (isRunning(name) ? end(name, "SIGKILL") : fail(`container ${name} is not running`)),
  wait: (name) => existing(name) && end(name),
  logs: existing,
  async rm(name) {
    if (isRunning(name) && !options.includes("--force")) fail("container is running");
    await end(name, "SIGKILL");
    fs.rmSync(folderOf(name), { recursive: true, force: true });
  },
};
await VERBS[verb](...all);
