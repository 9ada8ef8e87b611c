// Runs in the sandbox, where no package of ours is, and so speaks the DevTools protocol itself.
// It leaves `seen.json` in a folder, and a picture of each page that loads.
import { spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";

const { pages, folder, limits } = JSON.parse(process.argv[1]);
const { BASE_URL, CHROME_PATH, CHROME_FLAGS } = process.env;
const WINDOW = { width: 1024, height: 640 };
const PAGE_MS = 60_000;
const PATIENCE_MS = 5000;
const QUIET_MS = 300;
const MOST_ERRORS = 100;
const KEYS = { Backspace: 8, Tab: 9, Enter: 13, Escape: 27, ArrowLeft: 37, ArrowUp: 38, ArrowRight: 39, ArrowDown: 40 };
const LOCAL = /^(https?|wss?):\/\/(localhost|127\.0\.0\.1|\[::1\])[:/]/;

const flags = [
  ...CHROME_FLAGS.split(" "),
  ...["--remote-debugging-pipe", `--user-data-dir=${join(folder, "profile")}`, "--no-first-run", "--no-proxy-server"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-extensions", "--use-mock-keychain"],
  ...["--hide-scrollbars", "--disable-lcd-text", "--mute-audio", "--password-store=basic"],
  // Also where there is no sandbox.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1",
];
const browser = spawn(CHROME_PATH, flags, { stdio: ["ignore", "ignore", "pipe", "pipe", "pipe"] });
const messages = new EventEmitter();
let printed = "";
let unread = "";
let sent = 0;
browser.stderr.on("data", (chunk) => {
  printed = (printed + chunk).slice(-300);
});
for (const pipe of browser.stdio.slice(3)) pipe.on("error", () => null);
browser.stdio[4].setEncoding("utf8").on("data", (chunk) => {
  const texts = (unread + chunk).split("\0");
  unread = texts.pop();
  for (const message of texts.map((text) => JSON.parse(text)))
    messages.emit(`${message.id ?? `${message.sessionId} ${message.method}`}`, message.params ?? message);
});
const gone = once(browser, "exit").then(() => Promise.reject(new Error(`The browser ended. ${printed}`)));

async function send(method, params, sessionId) {
  const id = ++sent;
  browser.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
  const [{ result, error }] = await Promise.race([once(messages, `${id}`), gone]);
  if (error) throw new Error(error.message);
  return result;
}

const inTime = (work) =>
  Promise.race([work, delay(PAGE_MS).then(() => Promise.reject(new Error(`It took over ${PAGE_MS / 1000} seconds.`)))]);

/** Gives the first result that is truthy, or nothing once the time is up. */
async function until(ask, limit = PATIENCE_MS) {
  for (const deadline = performance.now() + limit; performance.now() < deadline; await delay(50)) {
    // It fails while one document gives way to the next.
    const answer = await ask().catch(() => null);
    if (answer) return answer;
  }
}

/** Runs in the page. Brings an element into view, and gives its middle. */
function locate(target, action) {
  const isShown = (element) => element.checkVisibility();
  const names = (element) => [element.textContent, element.ariaLabel, element.placeholder, element.value];
  const isNamed = (element) => names(element).some((name) => `${name ?? ""}`.trim() === target);
  let found;
  try {
    found = [...document.querySelectorAll(target)].find(isShown);
  } catch {}
  const named = found ? [] : [...document.body.querySelectorAll("*")].filter(isShown).filter(isNamed);
  found ??= named.find((element, index) => !element.contains(named[index + 1] ?? null));
  if (!found) return null;
  found.scrollIntoView({ block: action === "scroll" ? "start" : "nearest", behavior: "instant" });
  if (action === "type" || action === "press") (found.control ?? found).focus();
  if (action === "type") (found.control ?? found).select?.();
  const { x, y, width, height } = found.getBoundingClientRect();
  return { x: x + width / 2, y: y + height / 2 };
}

/** Runs in the page. */
function isAtRest() {
  for (const animation of document.getAnimations())
    if (Number.isFinite(animation.effect?.getComputedTiming().endTime)) animation.finish();
  return document.readyState === "complete" && document.fonts.status === "loaded";
}

function outline(nodes) {
  const byId = new Map(nodes.map((node) => [node.nodeId, node]));
  const lines = (node, depth, above) => {
    const [role, name, value] = [node.role, node.name, node.value].map((part) => `${part?.value ?? ""}`.trim());
    const isPlain = name ? role === "StaticText" && name === above : /^(generic|none|StaticText)$/.test(role);
    const isShown = !node.ignored && !isPlain && role !== "InlineTextBox";
    const states = (node.properties ?? [])
      .filter((property) => /^(checked|disabled|expanded|focused|pressed|selected)$/.test(property.name))
      .map((property) => `${property.name}=${property.value.value}`);
    const words = [role, name && JSON.stringify(name), value && `value=${JSON.stringify(value)}`, ...states];
    const children = (node.childIds ?? []).flatMap((id) => byId.get(id) ?? []);
    return [
      ...(isShown ? [" ".repeat(depth) + words.filter(Boolean).join(" ")] : []),
      ...children.flatMap((child) => lines(child, depth + Number(isShown), isShown ? name : above)),
    ];
  };
  return lines(nodes[0], 0).join("\n").slice(0, 100_000);
}

/** A tab that shares nothing with another, and notes in `seen` what its console says. */
async function openTab(browserContextId, seen) {
  const { targetId } = await send("Target.createTarget", { url: "about:blank", browserContextId });
  const { sessionId } = await send("Target.attachToTarget", { targetId, flatten: true });
  const call = (method, params) => send(method, params, sessionId);
  const on = (event, listener) => messages.on(`${sessionId} ${event}`, listener);
  const note = (text) =>
    seen.errors.length < MOST_ERRORS && seen.errors.push(text.replaceAll(BASE_URL, "").slice(0, 600));
  const loading = new Set();
  let busyAt = 0;
  on("Runtime.exceptionThrown", ({ exceptionDetails: { text, exception } }) =>
    note(`${text} ${exception?.description ?? exception?.value ?? ""}`),
  );
  on("Runtime.consoleAPICalled", ({ type, args }) => {
    if (type === "error" || type === "assert") note(args.map((arg) => arg.description ?? arg.value).join(" "));
  });
  on("Log.entryAdded", ({ entry: { level, source, text, url = "" } }) => {
    if (level !== "error" || url.endsWith("/favicon.ico")) return;
    if (source === "network" && !LOCAL.test(url)) seen.unreached.push(url.slice(0, 200));
    else note(source === "network" ? `${url}: ${text}` : text);
  });
  on("Network.requestWillBeSent", ({ requestId, type }) => type !== "EventSource" && loading.add(requestId));
  for (const event of ["Network.loadingFinished", "Network.loadingFailed"])
    on(event, ({ requestId }) => {
      loading.delete(requestId);
      busyAt = performance.now();
    });
  on("Network.responseReceived", ({ type, frameId, response }) => {
    if (type === "Document" && frameId === targetId) seen.status ??= response.status;
  });
  // A development server reloads a page once it has bundled what that needs.
  on("Page.frameRequestedNavigation", ({ reason }) => reason === "reload" && !seen.hasLoaded && seen.errors.splice(0));
  on("Page.javascriptDialogOpening", () => call("Page.handleJavaScriptDialog", { accept: true }).catch(() => null));
  await Promise.all(["Page", "Runtime", "Log", "Network"].map((domain) => call(`${domain}.enable`)));
  const run = async (code, ...args) => {
    const expression = `(${code})(...${JSON.stringify(args)})`;
    return (await call("Runtime.evaluate", { expression, returnByValue: true })).result.value;
  };
  async function settle() {
    busyAt = performance.now();
    await until(() => run(isAtRest), PAGE_MS / 2);
    await until(async () => loading.size === 0 && performance.now() - busyAt > QUIET_MS && run(isAtRest));
  }
  return { call, run, settle };
}

async function act({ call, run, settle }, { do: action, on, text = "" }) {
  const point = await until(() => run(locate, on, action));
  if (!point) return false;
  const mouse = (type, more) => call("Input.dispatchMouseEvent", { type, ...point, ...more });
  if (action === "click" || action === "hover") await mouse("mouseMoved");
  if (action === "click")
    for (const type of ["mousePressed", "mouseReleased"]) await mouse(type, { button: "left", clickCount: 1 });
  const keys = { type: [...text], press: [text === "Space" ? " " : text] }[action] ?? [];
  for (const key of keys) {
    const windowsVirtualKeyCode = KEYS[key] ?? (/^[a-z\d ]$/i.test(key) ? key.toUpperCase().charCodeAt(0) : 0);
    const typed = key === "Enter" ? "\r" : [...key].length === 1 ? key : undefined;
    await call("Input.dispatchKeyEvent", { type: "keyDown", key, windowsVirtualKeyCode, text: typed });
    await call("Input.dispatchKeyEvent", { type: "keyUp", key, windowsVirtualKeyCode });
  }
  await settle();
  return true;
}

async function visit({ path, width = WINDOW.width, actions = [] }, tab, seen) {
  const { call, settle } = tab;
  await call("Emulation.setDeviceMetricsOverride", { ...WINDOW, width, deviceScaleFactor: 1, mobile: false });
  const { errorText } = await call("Page.navigate", { url: BASE_URL + path });
  if (!errorText) await settle();
  if (errorText || seen.status >= 400) throw new Error(seen.status >= 400 ? `It answers ${seen.status}.` : errorText);
  seen.hasLoaded = true;
  for (const action of actions) if (!seen.notFound && !(await act(tab, action))) seen.notFound = action.on;
  seen.outline = outline((await call("Accessibility.getFullAXTree")).nodes);
  // Looking beyond the window resizes it, which closes menus.
  const captureBeyondViewport = actions.length === 0 && !path.includes("#");
  const { cssContentSize, cssVisualViewport } = await call("Page.getLayoutMetrics");
  const [x, y] = captureBeyondViewport ? [0, 0] : [cssVisualViewport.pageX, cssVisualViewport.pageY];
  const height = captureBeyondViewport ? Math.min(Math.ceil(cssContentSize.height), limits.side) : WINDOW.height;
  for (let scale = 1; ; scale /= 2) {
    const clip = { x, y, width, height, scale };
    const bytes = Buffer.from((await call("Page.captureScreenshot", { clip, captureBeyondViewport })).data, "base64");
    if (bytes.length <= limits.bytes) return bytes;
  }
}

async function visitAll() {
  await inTime(send("Browser.getVersion"));
  const all = [];
  for (const [index, page] of pages.entries()) {
    const seen = { errors: [], unreached: [] };
    const { browserContextId } = await send("Target.createBrowserContext");
    try {
      const picture = await inTime(openTab(browserContextId, seen).then((tab) => visit(page, tab, seen)));
      writeFileSync(join(folder, `${index}.png`), picture);
    } catch (error) {
      seen.failure = error.message;
    }
    all.push(structuredClone(seen));
    await inTime(send("Target.disposeBrowserContext", { browserContextId }));
  }
  return { pages: all };
}

writeFileSync(join(folder, "seen.json"), JSON.stringify(await visitAll().catch(({ message }) => ({ error: message }))));
browser.kill("SIGKILL");
process.exit(0);
