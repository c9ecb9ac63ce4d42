import assert from "node:assert/strict";
import { test } from "node:test";
import { FIRST_LOOK, whenReady, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, caption, fillIn, press, sees } = user;
const element = (page) => page.locator("yarn-playground");

async function reload(page) {
  await page.reload();
  await whenReady(element(page));
}

test("the run can be scrubbed, stepped back, pointed at in a chart, and forked", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.runUntil(page, "the end");
    await sees(app(page, "train"), "FINISHED");
    await page.getByRole("slider", { name: "Time" }).fill("8000");
    await sees(app(page, "train"), "RUNNING");
    await press(page, "event");
    const first = await caption(page).innerText();
    await press(page, "event");
    await press(page, "Back one event");
    assert.equal(await caption(page).innerText(), first);
    await user.select(app(page, "train"));
    await press(page, "Kill");
    await press(page, "Charts");
    await page.locator(".chart").click({ position: { x: 700, y: 60 } });
    await sees(app(page, "train"), "KILLED");
    await sees(page.locator(".clock"), /^00:[34]/);
  }));

test("the diagrams show the path taken, and every one saves as SVG", () =>
  withPage({ path: "#example=first-look&at=3s&select=app:ingest&view=machines" }, async (page) => {
    assert.deepEqual(await page.locator(".state.visited").allTextContents(), [
      "NEW",
      "NEW_SAVING",
      "SUBMITTED",
      "ACCEPTED",
      "RUNNING",
    ]);
    assert.equal(await page.locator(".edge.taken").count(), 4);
    for (const [tab, text, legend] of [
      ["Cluster", "alice: ingest", "not started yet"],
      ["States", "NEW_SAVING", "visited"],
      ["Sequence", "APP_ACCEPTED", "call"],
      ["ResourceManager", "Main dispatcher", "outside the ResourceManager"],
      ["Charts", "ingest", "memory used"],
    ]) {
      await press(page, tab);
      await sees(page.locator(".picture"), text);
      const svg = await user.downloaded(page, "Save as SVG");
      const root = await page.evaluate(
        (svg) => new DOMParser().parseFromString(svg, "image/svg+xml").documentElement.tagName,
        svg,
      );
      assert.ok(root === "svg" && svg.includes(text) && !/var\(|color\(|parsererror/.test(svg), tab);
      assert.ok(
        svg.includes(`>Two teams share a cluster: ${tab}, at 00:03.000</text>`) && svg.includes(`>${legend}<`),
        tab,
      );
    }
  }));

test("a link reopens on the same event, and work survives a reload", () =>
  withPage(FIRST_LOOK, async (page) => {
    await press(page, "Add nodes");
    await fillIn(page, {}, "Add");
    await user.seek(page, "5s");
    await user.select(app(page, "train"));
    await press(page, "Crash its master");
    await press(page, "heartbeat");
    const before = await user.state(element(page));
    await press(page, "Share");
    const link = await page.getByRole("group", { name: "Link" }).innerText();
    await reload(page);
    assert.deepEqual(await user.state(element(page)), before);
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto(link);
    await whenReady(element(page));
    assert.deepEqual(await user.state(element(page)), before);
    await sees(user.inspector(page), "Applicationtrain");
  }));

const LESSON = `version = 1
title = "A teacher's own"
nodes = [{ count = 1 }]
apps = [{ name = "etl", count = 2, stages = [{ duration = "20s" }] }]
[[steps]]
text = "Does \`etl-2\` start <b>at once</b>?"
question = { choices = ["Yes", "No"], answer = 2, why = "Masters get a tenth." }
[[steps]]
text = "Mend it."
at = "5s"
goal.expect = [{ app = "etl-2", starts_within = "5s" }]
goal.solution.set = { "yarn.scheduler.capacity.maximum-am-resource-percent" = 0.5 }
goal.why = "Now both masters fit."
`;

test("a dropped lesson asks, checks its goal, and leaves the user's own work alone", () =>
  withPage(FIRST_LOOK, async (page) => {
    const lesson = page.getByRole("group", { name: "Lesson", exact: true });
    await user.drop(page, { "lesson.toml": LESSON });
    await sees(lesson, "start <b>at once</b>?");
    await press(lesson, "Yes");
    await sees(lesson, "Not quite. Masters get a tenth.");
    await press(lesson, "Next");
    await sees(lesson, "Goal: etl-2 starts within 5s");
    await reload(page);
    await sees(lesson, "Step 2 of 2");
    await press(page, "Settings");
    await fillIn(page, { "Masters’ share of a queue": 0.3 }, "Apply and run again");
    await sees(lesson, "Now both masters fit.");
    await press(lesson, "Finish");
    await sees(page.locator(".picture"), "alice: report");
  }));

test("progress in the built-in lessons is remembered", () =>
  withPage({ path: "#lesson=application" }, async (page) => {
    await press(page, "Next");
    await press(page, "Leave the lesson");
    await reload(page);
    await press(page, "Lessons");
    await sees(page.locator(".menu"), /from submission to finishstep 2/);
  }));

test("the log draws earlier lines as it is scrolled up", () =>
  withPage({ path: "#example=first-look&at=30s" }, async (page) => {
    const log = await user.logged(page, "");
    const rows = log.getByRole("listitem");
    const [count, newest] = [await rows.count(), await rows.last().innerText()];
    await rows.first().scrollIntoViewIfNeeded();
    await rows.nth(2 * count).waitFor({ state: "attached" });
    assert.equal(await rows.last().innerText(), newest);
  }));
