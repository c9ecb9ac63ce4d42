import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { FIRST_LOOK, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, fillIn, inspector, press, sees } = user;

test("from a stuck application to its reason, a fix, the comparison and the XML", () =>
  withPage({ path: "#example=am-limit-blocks-second-app&at=30s" }, async (page) => {
    await sees(app(page, "second"), "ACCEPTED");
    await user.select(app(page, "second"));
    await sees(inspector(page), /Limit on masters.*10%.*maximum-am-resource-percent/);
    await sees(inspector(page).locator("section", { hasText: "It has waited" }), /Limit on masters\d+/);
    await press(inspector(page).getByRole("listitem").filter({ hasText: "maximum-am-resource-percent" }), "Apply");
    await sees(app(page, "second"), "RUNNING");
    await press(page, "Compare the two runs");
    await sees(page.locator(".report"), /maximum-am-resource-percent.*They part at.*second/);
    await press(page, "Export");
    await sees(page.getByRole("dialog"), /\+ yarn\.scheduler\.capacity\..*maximum-am-resource-percent = 0\.\d/);
    const xml = await user.downloaded(page, "Download capacity-scheduler.xml");
    assert.match(xml, /maximum-am-resource-percent<\/name>\s*<value>0\.[2-9]/);
  }));

test("every incident is in the menu, and opens on an explanation", () =>
  withPage(FIRST_LOOK, async (page) => {
    const count = readdirSync(new URL("../../incidents", import.meta.url)).filter((name) =>
      name.endsWith(".toml"),
    ).length;
    const items = page.locator(".menu").getByRole("button");
    for (let index = 0; index < count; index++) {
      await press(page, "Incidents");
      assert.equal(await items.count(), count);
      const title = await items.nth(index).innerText();
      await user.click(items.nth(index));
      await sees(page.getByRole("status"), title);
      await inspector(page).locator(".callout").first().waitFor();
    }
  }));

test("a sweep plots and lists each value", () =>
  withPage({ path: "#example=stuck-in-accepted&view=compare" }, async (page) => {
    await press(page, "Sweep a setting…");
    await fillIn(page, { Values: "0.1,0.5,nonsense" }, "Sweep");
    await sees(page.locator(".report tbody"), /0\.1.*0\.5.*nonsense.*`nonsense`/);
    assert.ok((await page.locator(".report .point").count()) >= 4);
    await user.drop(page, { "other.toml": "version = 1" });
    await page.locator(".report .point").first().waitFor({ state: "detached" });
  }));

test("partitions have their own figures", () =>
  withPage({ path: "#example=labels&at=10s" }, async (page) => {
    const root = user.queue(page, "root");
    const unlabelled = await root.innerText();
    await user.click(page.getByRole("group", { name: "Partition" }).getByRole("button").last());
    assert.notEqual(await root.innerText(), unlabelled);
    assert.ok(await page.locator(".node .partition").count());
  }));

test("5,000 nodes are a heat map, in which any one can be found", () =>
  withPage(FIRST_LOOK, async (page) => {
    const apps = '[{ count = 300, every = "1s", stages = [{ count = 200, duration = "1h" }] }]';
    await user.drop(page, { "large.toml": `version = 1\nnodes = [{ count = 5000 }]\napps = ${apps}` });
    await sees(page.locator(".nodes"), "of 39.1 TB");
    await page.getByLabel("Find a node").fill("n4242");
    await page.keyboard.press("Enter");
    await sees(inspector(page), "n4242");
    await page.getByLabel("Find by name, user or queue").fill("app-299");
    await sees(app(page, "app-299"), "at 4m 58s");
    assert.ok((await page.locator("yarn-playground *").count()) < 3000);
  }));

test("after a fix, A is the run just before it", () =>
  withPage({ path: "#example=stuck-in-accepted&view=compare" }, async (page) => {
    await press(page, "Duplicate as A");
    const incident = readFileSync(new URL("../../incidents/am-limit-blocks-second-app.toml", import.meta.url), "utf8");
    await user.drop(page, { "mine.toml": incident });
    await press(page, "ResourceManager");
    await user.seek(page, "30s");
    await user.select(app(page, "second"));
    await press(inspector(page).getByRole("listitem").filter({ hasText: "maximum-am-resource-percent" }), "Apply");
    await press(page, "Compare the two runs");
    await sees(page.locator(".report"), "B differs from A in 1 setting");
  }));

test("trying the other scheduler lists what is lost, beside the figures too", () =>
  withPage(FIRST_LOOK, async (page) => {
    const pool = (name) => `<queue name="${name}"><minResources>1024 mb, 1 vcores</minResources></queue>`;
    await user.drop(page, { "fair-scheduler.xml": `<allocations>${pool("a")}${pool("b")}</allocations>` });
    await press(page, "Scheduler");
    await press(page, "Convert to the Capacity scheduler");
    await sees(page.locator(".notice"), "Not carried over: 2 × minResources");
    await page.reload();
    await sees(page.locator(".report .callout"), "2 × minResources root.a and root.b");
  }));

test("a sweep shows the jobs that never start, and a key that nothing reads", () =>
  withPage({ path: "#example=first-look&view=compare" }, async (page) => {
    await press(page, "Sweep a setting…");
    await fillIn(page, { Setting: "yarn.scheduler.capacity.root.etl.capacity", Values: "0,50" }, "Sweep");
    await sees(page.locator(".report tbody tr").first(), "leave out 2 applications that never started");
    await press(page, "Close the sweep");
    await press(page, "Sweep a setting…");
    await fillIn(page, { Setting: "Another…", Namely: "nonsense", Values: "1,2" }, "Sweep");
    await sees(page.locator(".report"), "nothing here reads this key");
    assert.doesNotMatch(await page.locator(".report").innerText(), /no difference/);
  }));

test("Export has a refresh that lies ahead of the slider, and a repair", () =>
  withPage({ path: "#example=first-look&at=9s" }, async (page) => {
    await user.select(user.queue(page, "root.ml"));
    await press(page, "Edit…");
    await fillIn(page, { "One user’s ceiling": 7, "Do it now, as on a live cluster, where Hadoop may refuse": true });
    await press(page, "Apply");
    await user.seek(page, "1s");
    await press(page, "Export");
    await sees(page.getByRole("dialog"), "root.ml.user-limit-factor = 7");
    await press(page, "Done");
    const shares = { "root.queues": "a,b", "root.a.capacity": 30, "root.b.capacity": 20 };
    const keys = Object.entries(shares).map(([key, value]) => [`yarn.scheduler.capacity.${key}`, value]);
    await user.drop(page, { "queues.xml": user.hadoopXml(Object.fromEntries(keys)) });
    await press(page, "Repair and load");
    await page.reload();
    await press(page, "Export");
    await sees(page.getByRole("dialog"), /a\.capacity = 30.*a\.capacity = 60.*repaired queues\.xml/s);
  }));

test("a link carries the comparison, and Undo brings back an A that has given way", () =>
  withPage({ path: "#example=stuck-in-accepted&view=compare" }, async (page) => {
    await press(page, "Try the Fair scheduler");
    await press(page, "Share");
    const link = await page.getByRole("group", { name: "Link" }).innerText();
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(link);
    await sees(page.locator(".report"), /CapacityScheduler → FairScheduler/);
    await press(page, "Stop comparing");
    await press(page, "Undo");
    await sees(page.locator(".report"), /CapacityScheduler → FairScheduler/);
  }));
