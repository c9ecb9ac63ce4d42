import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, press, sees } = user;

/** Calls `check` on each kind of thing that the page can show. */
async function tour(page, check) {
  const visit = async (name, go) => {
    await go();
    await page.evaluate(() =>
      Promise.all(
        document
          .querySelector("yarn-playground")
          .shadowRoot.getAnimations()
          .map((it) => it.finished.catch(() => {})),
      ),
    );
    await check(name);
  };
  await visit("Flow", async () => {});
  await user.select(app(page, "backfill"));
  for (const tab of ["Sequence", "States", "Charts", "Compare"]) await visit(tab, () => press(page, tab));
  await visit("a comparison", async () => {
    await press(page, "Try the Fair scheduler");
    await sees(page.locator(".report"), "B − A");
  });
  await press(page, "Dismiss");
  for (const opener of ["Submit", "Settings", "Export", "Share", "Lessons", "Examples", "Run until"]) {
    await visit(opener, () => press(page, opener));
    await page.keyboard.press("Escape");
  }
  await visit("a lesson", async () => {
    await page.evaluate(() => (location.hash = "lesson=application&step=2"));
    await sees(page.locator(".lesson"), "Step 2");
  });
}

const path = "#example=preemption&at=14s";

for (const colorScheme of ["light", "dark"]) {
  test(`axe finds nothing serious in the ${colorScheme} theme`, () =>
    withPage({ colorScheme, path }, async (page) => {
      await page.evaluate(axe.source);
      const found = [];
      await tour(page, async (name) => {
        const { violations } = await page.evaluate(() => globalThis.axe.run({ resultTypes: ["violations"] }));
        const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
        found.push(...serious.map(({ id, nodes }) => `${name}: ${id}: ${nodes[0].html} ${nodes[0].failureSummary}`));
      });
      assert.deepEqual(found, []);
    }));
}

for (const [width, height] of [
  [1440, 900],
  [390, 844],
]) {
  test(`nothing sticks out sideways at ${width}×${height}`, () =>
    withPage({ viewport: { width, height }, path }, async (page) => {
      const found = [];
      await tour(page, async (name) => {
        const boxes = page.locator(".page, .picture, .inspector, .transport, .top, .tabs, .fields, .menu");
        const overflowing = await boxes.evaluateAll((all) =>
          all
            .filter(
              (it) =>
                it.scrollWidth > it.clientWidth + 1 ||
                it.getBoundingClientRect().right > innerWidth ||
                it.getBoundingClientRect().left < 0,
            )
            .map((it) => it.className),
        );
        found.push(...overflowing.map((box) => `${name}: ${box}`));
      });
      assert.deepEqual(found, []);
    }));
}

test("an application is submitted, followed and killed by keyboard alone", () =>
  withPage({}, async (page) => {
    const focused = () =>
      page.locator("yarn-playground").evaluate((it) => it.shadowRoot.activeElement?.textContent ?? "");
    const tabTo = async (text) => {
      for (let presses = 0; !(await focused()).startsWith(text); presses++) {
        assert.ok(presses < 150, `${text} cannot be reached`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await tabTo("Submit");
    await page.locator("dialog[open]").waitFor();
    await page.keyboard.press("ControlOrMeta+a");
    await page.keyboard.type("typed\n");
    await sees(app(page, "typed"), "NEW");
    await page.locator("dialog[open]").waitFor({ state: "detached" });
    for (const second of [1, 2, 3]) {
      await page.keyboard.press("s");
      await sees(page.locator(".clock"), `00:0${second}.000`);
    }
    await sees(app(page, "typed"), "RUNNING");
    await tabTo("typed");
    await tabTo("Kill");
    await sees(app(page, "typed"), "KILLED");
  }));
