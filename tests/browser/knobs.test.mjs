import assert from "node:assert/strict";
import { test } from "node:test";
import { withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { fillIn, press, sees } = user;
const verdict = (page) => page.locator(".verdict");
const element = (page) => page.locator("yarn-playground");

/** Drags with the mouse from one fraction of a control's width to another. */
async function drag(control, from, to) {
  const { x, y, width, height } = await control.boundingBox();
  const { mouse } = control.page();
  await mouse.move(x + from * width, y + height / 2);
  await mouse.down();
  await mouse.move(x + to * width, y + height / 2, { steps: 8 });
}

test("the outcome follows a knob before it is let go, at the same moment, and is one step for Undo", () =>
  withPage({ path: "#example=nightly-pipeline&view=outcome&at=1h" }, async (page) => {
    await sees(verdict(page), /^met/);
    await drag(page.getByRole("slider", { name: "Nodes" }), 0.6, 0.05);
    await sees(verdict(page), /not met.*met before.*loses/);
    assert.ok(await page.locator(".chart .ghost").count());
    await page.mouse.up();
    const { time_ms, nodes } = await user.state(element(page));
    assert.ok(time_ms === 3_600_000 && nodes.length < 5);
    await page.reload();
    await sees(verdict(page), /not met.*met before/);
    await press(page, "Back to before");
    await page.getByRole("slider", { name: "Nodes" }).fill("2");
    await page.getByRole("slider", { name: "Nodes" }).fill("3");
    await user.settled(page);
    await press(page, "Undo");
    assert.equal((await user.state(element(page))).nodes.length, 20);
  }));

test("a guarantee is dragged on its bar, and its siblings give way", () =>
  withPage({ path: "#example=three-teams&view=outcome&at=20s" }, async (page) => {
    await drag(user.queue(page, "root.ml").getByRole("slider"), 0.35, 0.6);
    await page.mouse.up();
    await sees(verdict(page), /gains/);
    const [root, etl, ml, adhoc] = ["root", "root.etl", "root.ml", "root.adhoc"].map((path) =>
      user.state(element(page)).then(({ queues }) => queues.find((queue) => queue.path === path).guaranteed_mb),
    );
    assert.ok((await ml) > 0.55 * (await root));
    assert.ok(Math.abs((await etl) + (await ml) + (await adhoc) - (await root)) < 3);
  }));

test("a reason for waiting becomes a knob", () =>
  withPage({ path: "#example=am-limit-blocks-second-app&at=30s&select=app:second" }, async (page) => {
    await press(user.inspector(page), /^Make a knob of .*maximum-am-resource-percent/);
    await page.locator(".knob").first().getByRole("slider").press("End");
    await sees(verdict(page), /gains\s*second/);
  }));

test("a link carries a heat map, whose cells show the time that the goal is about", () =>
  withPage({ path: "#example=nightly-pipeline&view=outcome" }, async (page) => {
    await press(page, "Sweep…");
    await fillIn(page, { Values: "4,5", "Second setting": "nodes.memory", "Its values": "32 GB" }, "Sweep");
    await press(page, "Share");
    const link = await page.getByRole("group", { name: "Link" }).innerText();
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(link);
    await sees(page.locator(".heat-map"), /8h 10m.*✕.*7h.*✓/);
  }));

test("a pipeline is typed into the forms as they come", () =>
  withPage({ path: "#example=fifo&view=outcome" }, async (page) => {
    await press(page, "ResourceManager");
    for (const fields of [{ Name: "extract" }, { Name: "load", "Once these have succeeded": "extract" }]) {
      await press(page, "Submit");
      await fillIn(page, fields, "Submit");
    }
    await sees(user.app(page, "load"), "after extract");
  }));

for (const [example, answer] of [
  ["nightly-pipeline", /nodes\.count = 5.*nodes\.count = 4.*exhaustive/],
  ["three-teams", /etl\.capacity = 30.*ml\.capacity = 50.*exhaustive/],
]) {
  test(`the solver answers ${example}, and one click applies the answer`, () =>
    withPage({ path: `#example=${example}&view=outcome` }, async (page) => {
      page.setDefaultTimeout(60_000);
      await press(page, "Solve…");
      await fillIn(page, {}, "Solve");
      await sees(page.locator(".report"), answer);
      await page.reload();
      await sees(page.locator(".report"), answer);
      await press(page, "Apply");
      await page.locator(".outcome .chart .ghost").first().waitFor();
      await sees(verdict(page), /^met/);
      assert.doesNotMatch(await verdict(page).innerText(), /^not met/m);
    }));
}
