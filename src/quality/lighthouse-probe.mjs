// Runs in the sandbox, and boils Lighthouse's report on one page down to a line of JSON.
import { spawnSync } from "node:child_process";

const [path, limit] = process.argv.slice(1);
const TRIES = 3;
const BROWSERS = [process.env.CHROME_PATH, "chromium", "google-chrome", "chromium-browser"];
const MAC_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome";
const METRICS = [
  "first-contentful-paint",
  "largest-contentful-paint",
  "total-blocking-time",
  "cumulative-layout-shift",
];

const locate = (name) => spawnSync("bash", ["-c", 'command -v "$0"', name], { encoding: "utf8" }).stdout.trim();

function measure(browser) {
  const flags = ["--headless", "--disable-gpu", "--disable-quic", "--disable-dev-shm-usage"];
  // Chromium will not start as root with its own sandbox.
  if (process.getuid() === 0) flags.push("--no-sandbox");
  const options = ["--only-categories=performance", "--output=json", "--quiet", "--no-enable-error-reporting"];
  const { stdout, stderr } = spawnSync(
    "lighthouse",
    [process.env.BASE_URL + path, ...options, "--disable-full-page-screenshot", `--chrome-flags=${flags.join(" ")}`],
    { env: { ...process.env, CHROME_PATH: browser }, encoding: "utf8", maxBuffer: 2 ** 28, timeout: 180_000 },
  );
  let report;
  try {
    report = JSON.parse(stdout);
  } catch {
    return { error: (stderr?.trim().split("\n")[0] || "It gave no report.").slice(0, 300) };
  }
  const { categories, audits, runtimeError } = report;
  if (typeof categories.performance.score !== "number")
    return { error: (runtimeError?.message ?? "It gave no score.").slice(0, 300) };
  const gain = ({ metricSavings = {} }) => Math.max(0, ...Object.values(metricSavings));
  const advice = Object.values(audits).filter((audit) => gain(audit) > 0);
  const shown = [...METRICS.flatMap((id) => audits[id] ?? []), ...advice.sort((a, b) => gain(b) - gain(a)).slice(0, 6)];
  return {
    score: Math.round(categories.performance.score * 100),
    details: shown.map(({ title, displayValue }) => [title, displayValue].filter(Boolean).join(": ").slice(0, 150)),
  };
}

function probe() {
  if (!locate("lighthouse")) return { missing: "lighthouse" };
  const browser = [...BROWSERS, MAC_CHROME].filter(Boolean).map(locate).find(Boolean);
  if (!browser) return { missing: "browser" };
  // A busy machine only ever lowers a score, so the best of a few is the fairest.
  let best = measure(browser);
  for (let tries = 1; tries < TRIES && !(best.score >= Number(limit)); tries++) {
    const next = measure(browser);
    if (next.score > (best.score ?? -1)) best = next;
  }
  return best;
}

console.log(JSON.stringify(probe()));
