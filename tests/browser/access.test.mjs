import assert from "node:assert/strict";
import { test } from "node:test";
import axe from "axe-core";
import { FIRST_LOOK, withPage } from "./harness.mjs";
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
  await visit("ResourceManager", async () => {});
  await user.select(app(page, "backfill"));
  const tabs = ["Cluster", "Decision", "Code", "Sequence", "States", "Charts", "Operate", "Scheduler", "Nodes"];
  for (const tab of [...tabs, "What if", "Compare"]) await visit(tab, () => press(page, tab));
  await visit("a comparison", async () => {
    await press(page, "Try the Fair scheduler");
    await sees(page.locator(".report"), "B − A");
    await page.locator(".report summary").last().click();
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
  for (const [name, fragment, text] of [
    ["a heartbeat’s decision", "lesson=decision&step=4", "user limit"],
    ["the placement board", "lesson=source-allocate&step=6", "region?"],
    ["the first screen", "example=small-cluster&view=cluster&at=22400ms", "forecast"],
  ]) {
    await visit(name, async () => {
      await page.evaluate((fragment) => (location.hash = fragment), fragment);
      await sees(page.locator(".picture"), text);
    });
  }
  await visit("a definition", () => user.click(page.locator(".intro .term").first()));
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
  [1366, 657],
  [390, 844],
]) {
  test(`nothing sticks out sideways, and no text is under 12 px, at ${width}×${height}`, () =>
    withPage({ viewport: { width, height }, path }, async (page) => {
      const found = [];
      await tour(page, async (name) => {
        const boxes = page.locator(
          // A graph and a sequence may be wider than a phone, and scroll.
          ".page, .picture:not(.machines, .sequence, :has(.board)), .inspector, .transport, .top, .tabs, .fields, .menu, .definition",
        );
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
        const tiny = await page.locator(".frame").evaluate((frame) => {
          const hasText = (it) =>
            [...it.childNodes].some((child) => child.nodeType === Node.TEXT_NODE && child.data.trim());
          const size = (it) => parseFloat(getComputedStyle(it).fontSize) * (it.getScreenCTM?.()?.a ?? 1);
          return [...frame.querySelectorAll("*")]
            .filter((it) => hasText(it) && size(it) < 11.99)
            .map((it) => it.outerHTML);
        });
        found.push(...[...overflowing, ...tiny.slice(0, 1)].map((fault) => `${name}: ${fault}`));
      });
      assert.deepEqual(found, []);
    }));
}

test("an application is submitted, followed and killed by keyboard alone", () =>
  withPage(FIRST_LOOK, async (page) => {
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
    await sees(app(page, "typed"), /at \d/);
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
