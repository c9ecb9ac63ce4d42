// `./dev bench page`: what the page downloads, its speed against the native command, and how long it holds its thread.
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { FIRST_LOOK, whenReady, withPage } from "./harness.mjs";
import { element, median, runAhead } from "./measure.mjs";
import * as user from "./user.mjs";

const ROUNDS = 15;
const KNOB_TARGET_MS = 50;
const DIST = new URL("../../dist/", import.meta.url);
const BROADBAND = { offline: false, latency: 20, downloadThroughput: 20e6 / 8, uploadThroughput: 5e6 / 8 };
const WORKLOAD_FILE = fileURLToPath(new URL("../bench/sls.toml", import.meta.url));
const WORKLOAD = readFileSync(WORKLOAD_FILE, "utf8");
const SMALL = `version = 1
nodes = [{ count = 1 }]
apps = [{ stages = [{ count = 1, duration = "1s" }] }]`;
/** Later applications wait for the limit on masters, so that there is something to fix. */
const LARGE = `version = 1
nodes = [{ count = 5000 }]
apps = [{ count = 100, every = "2s", stages = [{ count = 600, duration = "60s" }] }]
config.set = { "yarn.scheduler.capacity.maximum-am-resource-percent" = 0.0005 }`;

const MANY = `version = 1
nodes = [{ count = 200 }]
apps = [${Array.from({ length: 2000 }, (_, it) => `{ name = "j${it}", queue = "q${it % 300}", at = "${it}s", am.linger = "5m" }`)}]
config.set = { "fair.root.q0.weight" = 2 }`;

function runNatively() {
  const began = performance.now();
  execFileSync(process.env.YARN_PLAYGROUND, ["run", WORKLOAD_FILE, "--csv", "/dev/null"], { stdio: "ignore" });
  return Math.round(performance.now() - began);
}

/** The milliseconds of twenty seeks, back and forth over the whole run, each until it is in the document. */
async function seekAround(page) {
  const times = await element(page).evaluate(async (playground) => {
    const end = Number(playground.shadowRoot.querySelector(".scrubber input").max);
    const times = [];
    for (let turn = 1; turn <= 20; turn++) {
      const began = performance.now();
      await playground.seek(((turn * 0.618) % 1) * end);
      times.push(Math.round(performance.now() - began));
      // Until its animations are over.
      await new Promise((resolve) => setTimeout(resolve, 500));
    }
    return times;
  });
  return `median ${median(times)} ms, longest ${Math.max(...times)} ms`;
}

/** Prints the longest stretch for which `action` kept the page from taking a message. */
async function reportHold(page, what, action) {
  const stop = await page.evaluateHandle(() => {
    const { port1, port2 } = new MessageChannel();
    let [last, longest] = [performance.now(), 0];
    port1.onmessage = () => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
      port2.postMessage(null);
    };
    port2.postMessage(null);
    return () => (port1.close(), longest);
  });
  await action();
  console.log(`5,000 nodes, longest hold while ${what}: ${Math.round(await stop.evaluate((stop) => stop()))} ms`);
}

/** The milliseconds from asking for the page, in a new browser, until its first scenario is on screen. */
function timeUntilUsable() {
  const names = readdirSync(DIST).filter((name) => /^(index\.html|icon|yarn-playground)/.test(name));
  const files = Object.fromEntries(names.map((name) => [name, gzipSync(readFileSync(new URL(name, DIST)))]));
  files["empty.html"] = gzipSync('<link rel="icon" href="data:,">');
  return withPage({ path: "empty.html", files, headers: { "content-encoding": "gzip" } }, async (page) => {
    const session = await page.context().newCDPSession(page);
    await session.send("Network.enable");
    await session.send("Network.emulateNetworkConditions", BROADBAND);
    await page.goto(new URL(".", page.url()).href);
    await whenReady(element(page));
    return Math.round(await page.evaluate(() => performance.now()));
  });
}

/** The milliseconds that a sweep of the workload takes on a machine that claims to have so many cores. */
function timeSweep(cores) {
  return withPage(FIRST_LOOK, async (page) => {
    await page.addInitScript((value) => Object.defineProperty(navigator, "hardwareConcurrency", { value }), cores);
    await page.reload();
    await whenReady(element(page));
    await runAhead(page, WORKLOAD);
    await user.press(page, "Compare");
    await user.press(page, "Sweep a setting…");
    await user.fillIn(page, { Values: "0.1,0.2,0.3,0.4" });
    const began = performance.now();
    await user.press(page.getByRole("dialog"), "Sweep");
    await page.locator(".report tbody tr").nth(3).waitFor({ timeout: 120_000 });
    return Math.round(performance.now() - began);
  });
}

/** The milliseconds from each of nine turns of an example's first knob until its whole outcome is in the document. */
async function turnKnob(page, example) {
  await page.goto(new URL(`#example=${example}&view=outcome&at=10s`, page.url()).href);
  await page.reload();
  await whenReady(element(page));
  const slider = page.locator(".knob input[type=range]").first();
  return slider.evaluate(async (slider) => {
    const [frame, first] = [slider.closest(".frame"), Number(slider.value)];
    const way = first + 3 <= Number(slider.max) ? 1 : -1;
    const times = [];
    for (let turn = 0; turn < 9; turn++) {
      await new Promise((resolve) => setTimeout(resolve, 100));
      const began = performance.now();
      const drawn = new Promise((resolve) => {
        const observer = new MutationObserver(() => frame.ariaBusy || (observer.disconnect(), resolve()));
        observer.observe(frame, { attributeFilter: ["aria-busy"] });
      });
      slider.value = first + way * (1 + (turn % 3));
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await drawn;
      times.push(Math.round(performance.now() - began));
      if (!frame.querySelector(".chart .ghost")) throw new Error("the outcome has not been drawn");
    }
    return times;
  });
}

/** The milliseconds from a press of the button until what it asks for is in the document. */
function timeUntilDrawn(button) {
  return button.evaluate(async (button) => {
    const [frame, began] = [button.closest(".frame"), performance.now()];
    button.click();
    await new Promise((resolve) => {
      const observer = new MutationObserver(() => frame.ariaBusy || (observer.disconnect(), resolve()));
      observer.observe(frame, { attributeFilter: ["aria-busy"] });
    });
    return Math.round(performance.now() - began);
  });
}

async function repeat(measure) {
  const results = [];
  for (let round = 0; round < 3; round++) results.push(await measure());
  return results;
}

console.log(`Usable at 20 Mbit/s after: ${median(await repeat(timeUntilUsable))} ms`);

await withPage(FIRST_LOOK, async (page) => {
  const medians = [];
  for (const file of readdirSync(new URL("../../examples/", import.meta.url)).filter((it) => it.endsWith(".toml"))) {
    const example = file.replace(".toml", "");
    medians.push([median(await turnKnob(page, example)), example]);
  }
  const slow = medians.filter(([time]) => time > KNOB_TARGET_MS).map(([time, example]) => `${example} ${time} ms`);
  console.log(`A knob, over ${medians.length} examples: median ${median(medians.map(([time]) => time))} ms`);
  console.log(`Over ${KNOB_TARGET_MS} ms: ${slow.join(", ") || "none"}`);
});

const sweeps = await repeat(async () => [await timeSweep(1), await timeSweep(2)]);
const [onOne, onTwo] = [0, 1].map((side) => median(sweeps.map((sweep) => sweep[side])));
console.log(
  `A sweep: ${onOne} ms on one core, ${onTwo} ms on two: ${median(sweeps.map(([one, two]) => two / one)).toFixed(2)}`,
);

await withPage(FIRST_LOOK, async (page, downloads) => {
  console.log(`Download, gzipped: ${Math.round(user.gzippedSize(downloads) / 1000)} KB`);
  const times = [];
  for (let round = 0; round < ROUNDS; round++) {
    // Frees the last round's history, which is no part of this one.
    await runAhead(page, SMALL);
    times.push([await runAhead(page, WORKLOAD), runNatively()]);
  }
  const [inPage, natively] = [0, 1].map((side) => median(times.map((time) => time[side])));
  // Round by round, so that both sides of a ratio have met the same load on the machine.
  const ratio = median(times.map(([page, native]) => page / native)).toFixed(2);
  console.log(`sls.toml: ${inPage} ms in the page (${times[0][0]} at first), ${natively} ms natively: ${ratio}×`);
  console.log(`sls.toml, seeks: ${await seekAround(page)}`);
});

await withPage({ path: "#example=first-look&view=operate" }, async (page) => {
  await runAhead(page, MANY);
  await user.seek(page, "30m");
  const times = [];
  for (const name of [
    "User",
    "Queue",
    "StartTime",
    "Allocated Memory MB",
    "Name",
    "Scheduler",
    "Used Resources",
    "Queue",
  ]) {
    times.push(await timeUntilDrawn(user.button(page.locator(".operate"), name).first()));
  }
  console.log(
    `2,000 applications and 300 queues, a sort: median ${median(times)} ms, longest ${Math.max(...times)} ms`,
  );
});

await withPage(FIRST_LOOK, async (page) => {
  await reportHold(page, "loading and running ahead in a new tab", () => runAhead(page, LARGE));
  await reportHold(page, "doing that again", () => runAhead(page, LARGE));
  console.log(`5,000 nodes, seeks: ${await seekAround(page)}`);
  await reportHold(page, "seeking", () => seekAround(page));
  await user.seek(page, "60s");
  await page.getByLabel("Speed").selectOption("10×");
  await reportHold(page, "playing at 10×", async () => {
    await element(page).evaluate((playground) => playground.play());
    await page.waitForTimeout(5000);
    await element(page).evaluate((playground) => playground.pause());
  });
  await reportHold(page, "searching for fixes", async () => {
    await element(page).evaluate((playground) => playground.select("app:app-50"));
    await user.button(user.inspector(page), "Apply").first().waitFor({ timeout: 60_000 });
  });
  await user.press(page, "Compare");
  await user.press(page, "Sweep a setting…");
  await reportHold(page, "sweeping", async () => {
    await user.fillIn(page, { Values: "0.001,0.1" }, "Sweep");
    await page.locator(".report tbody tr").nth(1).waitFor({ timeout: 60_000 });
  });
});
