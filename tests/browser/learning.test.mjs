// The first screen, the four depths, and the lessons.
import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { whenReady, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { caption, click, fillIn, press, sees } = user;
const LESSONS = readdirSync(new URL("../../lessons", import.meta.url)).map((file) => file.replace(".toml", ""));
const lesson = (page) => page.getByRole("group", { name: "Lesson", exact: true });
const picture = (page) => page.locator(".picture");

test("a newcomer acts on the picture, and goes deeper without the time changing", () =>
  withPage({}, async (page) => {
    await sees(page.getByRole("group", { name: "Introduction" }), "What is YARN?");
    await press(page, "Submit: alice: report");
    await sees(page.locator(".travel"), "submit");
    await press(page, "heartbeat: n1");
    await sees(caption(page), "n1 has room, so report gets a container of 4 GB there, for its master.");
    const clock = await page.locator(".clock").innerText();
    await press(page, "Why?");
    await sees(picture(page), /n1’s heartbeat.*1\. sales.*user limit.*gets 4 GB on n1/);
    await press(page, "In Hadoop");
    await sees(picture(page), /SchedulerEventDispatcher:Event Processor.*CapacityScheduler\.tryCommit/);
    const link = await page.getByRole("link", { name: "CapacityScheduler.tryCommit" }).getAttribute("href");
    assert.match(
      link,
      /^https:\/\/github\.com\/apache\/hadoop\/blob\/rel\/release-3\.5\.0\/.*CapacityScheduler\.java#L\d+$/,
    );
    assert.equal(await page.locator(".clock").innerText(), clock);
    await press(page, "Step into");
    await sees(
      picture(page),
      /Hadoop logs.*RMContainerImpl: container_\d+_0001_01_000001 Container Transitioned from NEW to ALLOCATED/,
    );
  }));

test("nodes, queues and applications are added on the first screen", () =>
  withPage({}, async (page) => {
    await press(page, "Add nodes");
    await fillIn(page, { Memory: "16 GB" }, "Add");
    await press(page, "Add queue");
    await fillIn(page, { Name: "adhoc", Guarantee: 20 }, "Add");
    await press(page, "Submit");
    await fillIn(page, { Name: "mine", Queue: "root.adhoc" }, "Submit");
    await sees(picture(page), /adhoc 0 of 8 GB guarantee.*alice: mine.*n4 0 of 16 GB/);
  }));

test("a term opens its definition in place, and Escape closes it", () =>
  withPage({}, async (page) => {
    await press(page, "containers");
    await sees(page.locator(".definition"), "A piece of one node’s memory");
    await page.keyboard.press("Escape");
    await page.locator(".definition").waitFor({ state: "detached" });
    await press(picture(page), "Masters");
    await sees(page.locator(".definition"), "An application’s own coordinator");
  }));

test("keys work while the slider has the focus, and a lesson needs no Tab", () =>
  withPage({}, async (page) => {
    await page.getByRole("slider", { name: "Time" }).focus();
    await page.keyboard.press("s");
    await sees(page.locator(".clock"), "00:01.000");
    await press(page, "Start the first lesson");
    await page.keyboard.press("Enter");
    await sees(lesson(page), "Step 2");
    await press(page, /^When a node’s heartbeat/);
    await page.reload();
    await whenReady(page.locator("yarn-playground"));
    await sees(lesson(page), "Right.");
    await page.keyboard.press("n");
    await sees(lesson(page), "Step 3");
  }));

test("a figure's lesson has the control that its goal needs, and can be reopened", () => {
  const body = '<yarn-playground lesson="allocate" step="8"></yarn-playground>';
  const files = {
    "docs.html": `<!doctype html><link rel="icon" href="data:,"><script type="module" src="yarn-playground.js"></script>${body}`,
  };
  return withPage({ path: "docs.html", files }, async (page) => {
    await press(page, "Open the settings…");
    await fillIn(page, { "Placement handler": "scheduler" }, "Apply and run again");
    await sees(lesson(page), "✓ picky");
    await press(page, "Leave the lesson");
    await press(page, "Reopen the lesson");
    await sees(lesson(page), "Step 8");
  });
});

/** What the step needs and the window does not show: any part of the lesson, or the picture's present line. */
function outOfSight(frame) {
  const isOnTop = (element, y) => {
    const { left, width } = element.getBoundingClientRect();
    return element.contains(frame.getRootNode().elementFromPoint(left + width / 2, y));
  };
  const isWhole = (element) => {
    const { top, bottom } = element.getBoundingClientRect();
    return isOnTop(element, top + 2) && isOnTop(element, bottom - 2);
  };
  const hidden = [...frame.querySelectorAll(".lesson :is(.line > button, .narration > *)")].filter(
    (it) => !isWhole(it),
  );
  const picture = frame.querySelector(".picture");
  const { top, bottom } = (picture.querySelector("[data-current]") ?? picture).getBoundingClientRect();
  if (!isOnTop(picture, Math.min(top + 150, (top + bottom) / 2))) hidden.push(picture);
  return hidden.map((element) => element.className || element.textContent.slice(0, 30));
}

for (const [width, height] of [
  [1366, 657],
  [390, 844],
]) {
  test(`every lesson is played to its end by its own controls, in sight at ${width}×${height}`, () =>
    withPage({ viewport: { width, height } }, async (page) => {
      const faults = [];
      for (const name of LESSONS) {
        await page.evaluate((name) => (location.hash = `lesson=${name}`), name);
        for (let step = 1, isOver = false; !isOver; step++) {
          await sees(lesson(page), `Step ${step} of`);
          const look = async () => {
            const hidden = await page.locator(".frame").evaluate(outOfSight);
            faults.push(...hidden.map((what) => `${name}, step ${step}: ${what}`));
          };
          await look();
          assert.equal(await lesson(page).locator(".error").count(), 0, `${name}, step ${step}`);
          const [answer, way] = [lesson(page).locator(".answer").first(), user.button(lesson(page), "Show me a way")];
          if (await answer.count()) {
            await click(answer);
            await look();
          } else if (await way.count()) {
            await click(lesson(page).locator(".actions button").first());
            await press(page.getByRole("dialog"), "Cancel");
            await click(way);
            await lesson(page).locator(".callout.good").waitFor();
            await look();
          }
          isOver = (await user.button(lesson(page), "Finish").count()) > 0;
          await press(lesson(page), isOver ? "Finish" : "Next");
        }
        await lesson(page).waitFor({ state: "detached" });
      }
      assert.deepEqual(faults, []);
    }));
}
