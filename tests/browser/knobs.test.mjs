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
      await press(page, "Apply");
      await page.locator(".outcome .chart .ghost").first().waitFor();
      await sees(verdict(page), /^met/);
      assert.doesNotMatch(await verdict(page).innerText(), /^not met/m);
    }));
}
