// Where the controllers run, and what becomes of a figure when its neighbour fails.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { withOtherSite, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { press, sees } = user;
const HEAD = '<!doctype html><meta charset="utf-8"><title>Docs</title><link rel="icon" href="data:,">';
const STUCK = '<yarn-playground example="am-limit-blocks-second-app" views="apps compare" at="30s"></yarn-playground>';
const FIFO = '<yarn-playground example="fifo"></yarn-playground>';

const withFigures = (figures, { script = "yarn-playground.js", ...options }, action) => {
  const files = { "docs.html": `${HEAD}<script type="module" src="${script}"></script>${figures}` };
  return withPage({ path: "docs.html", files, ...options }, action);
};

/** Fixes are found by reruns, so this needs the controller and the pool. */
async function findFix(page) {
  await user.select(page.locator("[data-app]").last());
  await user.button(user.inspector(page), "Apply").first().waitFor();
}

test("from another origin, the controller and the pool still run in workers", () =>
  withOtherSite((site) =>
    withFigures(STUCK, { script: new URL("yarn-playground.js", site), otherOrigin: site.origin }, async (page) => {
      await findFix(page);
      assert.ok(page.workers().length >= 2);
    }),
  ));

test("where a site's policy forbids workers, everything runs on the page's thread", async () => {
  const headers = { "content-security-policy": "worker-src 'none'" };
  let workers;
  const visit = withFigures(STUCK, { headers }, async (page) => {
    await findFix(page);
    workers = page.workers().length;
  });
  // The browser reports its refusal, and nothing else is amiss.
  await assert.rejects(visit, /^Error: console error: [^\n]*worker-src 'none'[^\n]*\n?[^\n]*$/);
  assert.equal(workers, 0);
});

test("twelve figures share one worker, and little memory", () =>
  withFigures(FIFO.repeat(12), {}, async (page) => {
    assert.equal(page.workers().length, 1);
    const memoryOfInstances = async () => {
      let bytes = 0;
      for (let instance = 1; instance <= 12; instance++) {
        const bindings = await import(new URL(`yarn-playground-page.js#${instance}`, location.href));
        bytes += (await bindings.default()).memory.buffer.byteLength;
      }
      return bytes;
    };
    const bytes = (await page.evaluate(memoryOfInstances)) + (await page.workers()[0].evaluate(memoryOfInstances));
    assert.ok(bytes < 120e6, `${bytes} bytes`);
  }));

/** The controller reads the clock in each slice of work, and is cut off there as by a lack of memory. */
function failAtNextLookAtClock() {
  const { now } = Date;
  Date.now = () => {
    Date.now = now;
    throw new RangeError("out of memory");
  };
}

async function assertOnlyFirstHasFailed(page, scenario) {
  const [broken, sound] = await page.locator("yarn-playground").all();
  await sees(broken.getByRole("alert"), "YARN Playground has failed: out of memory");
  const [download] = await Promise.all([page.waitForEvent("download"), broken.getByRole("link").click()]);
  assert.equal(readFileSync(await download.path(), "utf8"), scenario);
  await press(sound, "second");
  await sees(sound.locator(".clock"), "00:01.000");
}

test("a controller that fails says so and offers its scenario, and its neighbour goes on", () =>
  withFigures(FIFO.repeat(2), {}, async (page) => {
    const figures = page.locator("yarn-playground");
    // Once both have run ahead to their ends, neither reads the clock unasked.
    await page.locator(".scrubber button").first().waitFor({ state: "detached" });
    await page.workers()[0].evaluate(failAtNextLookAtClock);
    const scenario = await figures.first().evaluate((playground) => playground.scenario);
    const refusal = await figures.first().evaluate((playground) => playground.step().catch((error) => error.message));
    assert.equal(refusal, "out of memory");
    await assertOnlyFirstHasFailed(page, scenario);
  }));

test("views that fail do likewise", async () => {
  let isChecked = false;
  const visit = withFigures(FIFO.repeat(2), {}, async (page) => {
    const broken = page.locator("yarn-playground").first();
    const scenario = await broken.evaluate((playground) => playground.scenario);
    await page.locator(".scrubber button").first().waitFor({ state: "detached" });
    await broken.evaluate((playground) => {
      const original = Object.getOwnPropertyDescriptor(Node.prototype, "nodeValue");
      const set = () => {
        Object.defineProperty(Node.prototype, "nodeValue", original);
        throw new RangeError("out of memory");
      };
      Object.defineProperty(Node.prototype, "nodeValue", { set });
      playground.step().catch(() => {});
    });
    await assertOnlyFirstHasFailed(page, scenario);
    isChecked = true;
  });
  await assert.rejects(visit, /page error: RangeError: out of memory/);
  assert.ok(isChecked);
});
