import assert from "node:assert/strict";
import { test } from "node:test";
import { withOtherSite } from "../browser/harness.mjs";
import { click, fillIn, press, sees, withFirefox } from "./firefox.mjs";

const INSPECTOR = '[aria-label="Inspector"]';
const app = (name) => `[data-app="${name}"]`;
const scenario = (page) => page.$eval("yarn-playground", (playground) => playground.scenario);

async function stepSeconds(page, count) {
  while (count--) await press(page, "second");
}

async function explainAndFix(page, name) {
  await sees(page, app(name), /ACCEPTED/);
  await click(page, `${app(name)} button`, new RegExp(name));
  await sees(page, INSPECTOR, /Limit on masters.*10%.*maximum-am-resource-percent/);
  await sees(page, `${INSPECTOR} li`, /Raise maximum-am-resource-percent.*Apply/);
  // If workers fail to start, the page's thread quietly does their work.
  assert.ok(page.workers().length >= 2, "the controller and the pool do not both run in workers");
  await press(page, "Apply", INSPECTOR);
  await sees(page, app(name), /RUNNING/);
}

test("Firefox: a user adds a node and a job, learns why it is stuck, fixes it, and keeps it all over a reload", () =>
  withFirefox({}, async (page) => {
    await press(page, "Incidents");
    await click(page, ".menu button", /The second job stays ACCEPTED/);
    await press(page, "ResourceManager");
    await press(page, "Add nodes");
    await fillIn(page, { Memory: "6 GB" }, "Add");
    await sees(page, '[data-node="n2"]', /of 6 GB/);
    await stepSeconds(page, 4);
    await sees(page, app("first"), /RUNNING/);
    await press(page, "Submit");
    await fillIn(page, { Name: "mine", Duration: "forever" }, "Submit");
    await sees(page, ".caption", /alice submits mine/);
    await press(page, "event");
    await sees(page, ".caption", /mine goes from NEW to NEW_SAVING/);
    await stepSeconds(page, 4);
    await explainAndFix(page, "mine");
    const work = await scenario(page);
    assert.match(work, /maximum-am-resource-percent" = "0\.[2-9]/);

    await page.reload();
    await sees(page, '[data-node="n2"]', /of 6 GB/);
    await sees(page, app("mine"), /mine/);
    assert.equal(await scenario(page), work);
  }));

test("Firefox: a figure from another origin steps, finds a fix in workers, and leads to the full playground", () =>
  withOtherSite((site) => {
    const html = `<!doctype html><meta charset="utf-8"><title>Docs</title><link rel="icon" href="data:,">
      <script type="module" src="${site}yarn-playground.js"></script>
      <yarn-playground example="am-limit-blocks-second-app" views="flow apps" at="30s"></yarn-playground>`;
    return withFirefox({ path: "docs.html", files: { "docs.html": html }, otherOrigin: site.origin }, async (page) => {
      await sees(page, ".clock", /00:30\.000/);
      await press(page, "second");
      await sees(page, ".clock", /00:31\.000/);
      await explainAndFix(page, "second");
      const link = await sees(page, "a[href]", /full playground/);
      const address = await link.evaluate((it) => it.href);
      assert.equal(address.split("#")[0], site.href);
      await page.goto(address);
      await sees(page, app("second"), /RUNNING/);
    });
  }));
