// `./dev bench page`: what the page downloads, its speed against the native command, and how long it holds its thread.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const inProject = (path) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const WORKLOAD = inProject("tests/bench/sls.toml");
const LARGE = `version = 1
nodes = [{ count = 5000 }]
apps = [{ count = 100, every = "2s", stages = [{ count = 400, duration = "60s" }] }]
config.set = { "yarn.scheduler.capacity.maximum-am-resource-percent" = 0.5 }`;

/** Loads a scenario, and returns the milliseconds until the page has run it to its end. */
function runAhead(page, text) {
  return page.locator("yarn-playground").evaluate(async (playground, text) => {
    const began = performance.now();
    await playground.load(text);
    const pause = () => new Promise((resolve) => setTimeout(resolve, 10));
    const isAhead = () => playground.shadowRoot.querySelector(".scrubber button, .scrubber input[max='0']");
    do await pause();
    while (isAhead());
    return performance.now() - began;
  }, text);
}

/** The longest stretch for which `action` kept the page from running a timer. */
async function longestHold(page, action) {
  await page.evaluate(() => {
    let last = performance.now();
    globalThis.longest = 0;
    globalThis.watch = setInterval(() => {
      globalThis.longest = Math.max(globalThis.longest, performance.now() - last);
      last = performance.now();
    });
  });
  await action();
  return Math.round(await page.evaluate(() => (clearInterval(globalThis.watch), globalThis.longest)));
}

function native() {
  const began = performance.now();
  execFileSync(process.env.YARN_PLAYGROUND, ["run", WORKLOAD, "--csv", "/dev/null"]);
  return performance.now() - began;
}

await withPage({}, async (page) => {
  const names = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
  const files = new Set(["index.html", ...names.map((name) => new URL(name).pathname.split("/").pop())]);
  const sizes = [...files].map((file) => gzipSync(readFileSync(inProject(`dist/${file}`)), { level: 9 }).length);
  console.log(`Download, gzipped: ${Math.round(sizes.reduce((sum, size) => sum + size) / 1000)} KB`);

  const text = readFileSync(WORKLOAD, "utf8");
  const times = [];
  for (let round = 0; round < 3; round++) times.push([await runAhead(page, text), native()]);
  const [inPage, natively] = [0, 1].map((side) => Math.round(Math.min(...times.map((time) => time[side]))));
  console.log(
    `The SLS workload: ${inPage} ms in the page, ${natively} ms natively: ${(inPage / natively).toFixed(1)}×`,
  );

  console.log(
    `5,000 nodes, longest hold while running ahead: ${await longestHold(page, () => runAhead(page, LARGE))} ms`,
  );
  const seeks = await page.locator("yarn-playground").evaluate(async (playground) => {
    const seeks = [];
    for (const second of [200, 40, 130, 75, 250, 10]) {
      const began = performance.now();
      await playground.seek(second * 1000);
      seeks.push(Math.round(performance.now() - began));
    }
    return seeks;
  });
  console.log(`5,000 nodes, seeks: ${seeks.join(", ")} ms`);
  await page.getByLabel("Speed").selectOption("10×");
  await user.press(page, "Play");
  console.log(
    `5,000 nodes, longest hold while playing: ${await longestHold(page, () => page.waitForTimeout(5000))} ms`,
  );
});
