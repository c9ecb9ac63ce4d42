import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { build } from "vite";
import { whenReady, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { button, caption, press, sees, state } = user;
const HEAD = '<!doctype html><meta charset="utf-8"><title>Docs</title><link rel="icon" href="data:,">';
const SCRIPT = '<script type="module" src="yarn-playground.js"></script>';
const DEMO =
  'version = 1\nconfig.files = ["queues.xml"]\nnodes = [{ count = 2 }]\napps = [{ name = "demo", queue = "web" }]';
const INLINE = 'version = 1\nnodes = [{ count = 3 }]\napps = [{ name = "inline", stages = [{ duration = "1h" }] }]';

const withDocument = (body, action) =>
  withPage(
    {
      path: "docs.html",
      files: {
        "docs.html": HEAD + SCRIPT + body,
        "figures/demo.toml": DEMO,
        "figures/queues.xml": user.hadoopXml({
          "yarn.scheduler.capacity.root.queues": "web",
          "yarn.scheduler.capacity.root.web.capacity": 100,
        }),
      },
    },
    action,
  );

test("two elements are independent, share one download, and keep styles and keys to themselves", () =>
  withDocument(
    `<style>body { color: red; text-transform: uppercase } p, button { display: none }</style>
     <script>let keys = ""; addEventListener("keydown", (event) => (keys += event.key))</script>
     <yarn-playground id="a" src="figures/demo.toml" theme="dark" readonly></yarn-playground>
     <yarn-playground id="b" views="machines apps" at="5s" select="app:inline">${INLINE}</yarn-playground>`,
    async (page) => {
      const [a, b] = [page.locator("#a"), page.locator("#b")];
      await press(a, "event");
      await sees(caption(a), "user submits demo to web");
      await page.keyboard.press("s");
      await sees(a.locator(".clock"), "00:01.000");
      await sees(b.locator(".clock"), "00:05.000");
      await sees(b.locator(".state.present"), "RUNNING");
      assert.equal(await page.evaluate("keys"), "");
      await page.evaluate(() => document.activeElement.blur());
      await page.keyboard.press("s");
      assert.deepEqual([await page.evaluate("keys"), (await state(a)).time_ms], ["s", 1000]);
      assert.equal(await caption(a).evaluate((it) => getComputedStyle(it).textTransform), "none");
      assert.deepEqual([await button(a, "Add nodes").count(), await button(b, "Submit").count()], [0, 1]);
      const downloads = await page.evaluate(() => performance.getEntriesByType("resource").map(({ name }) => name));
      assert.equal(downloads.filter((name) => name.endsWith(".wasm")).length, 1);
      const [full] = await Promise.all([page.context().waitForEvent("page"), b.getByRole("link").click()]);
      await sees(full.locator(".state.present"), "RUNNING");
    },
  ));

test("a script loads, steps, reads and listens; a refusal leaves the scenario", () =>
  withDocument("<yarn-playground></yarn-playground>", async (page) => {
    const outcome = await page.locator("yarn-playground").evaluate(async (playground, text) => {
      const heard = [];
      playground.addEventListener("yarn-event", ({ detail }) => heard.push(detail.name));
      await playground.load(text);
      heard.length = 0;
      await playground.step();
      await playground.step("event");
      const refusal = await playground.load("version = 1\nnodes = 3", "bad.toml").catch((error) => error.message);
      await playground.seek(4000);
      return { heard, refusal, state: playground.state };
    }, INLINE);
    assert.deepEqual(outcome.heard, ["submitApplication", "START"]);
    assert.match(outcome.refusal, /^bad\.toml:2/);
    assert.deepEqual([outcome.state.time_ms, outcome.state.apps[0].running], [4000, 1]);
  }));

test("an element plays only while it is on screen", () =>
  withDocument(
    `<div style="height: 3000px"></div><yarn-playground autoplay>${INLINE}</yarn-playground>`,
    async (page) => {
      const element = page.locator("yarn-playground");
      const frames = (count) =>
        page.evaluate(async (count) => {
          while (count--) await new Promise(requestAnimationFrame);
        }, count);
      await frames(10);
      const { moment, playing } = await state(element);
      await frames(150);
      assert.deepEqual([playing, (await state(element)).moment], [true, moment]);
      await element.scrollIntoViewIfNeeded();
      await sees(caption(element), "ACCEPTED");
    },
  ));

test("both of the Share dialog's snippets work", async () => {
  const snippets = await withPage({ path: "#example=fifo&at=6s" }, async (page) => {
    await press(page, "Share");
    const home = page.url().split("#")[0];
    const texts = [/As an element/, /As an iframe/].map((name) => page.getByRole("group", { name }).innerText());
    return (await Promise.all(texts)).join("\n").replaceAll(home, "./");
  });
  await withPage({ path: "docs.html", files: { "docs.html": HEAD + snippets } }, async (page) => {
    await sees(page.locator(".clock"), "00:06.000");
    await sees(page.frameLocator("iframe").locator(".embedded .clock"), "00:06.000");
    await press(page.frameLocator("iframe"), "second");
    await sees(page.frameLocator("iframe").locator(".clock"), "00:07.000");
    assert.equal(await page.evaluate(() => localStorage.length), 0);
  });
});

test("the manual's figures are live", () =>
  withPage({ path: "manual/embedding.html" }, async (page) => {
    assert.equal(await page.locator(".error").count(), 0);
    const figures = await page.locator("yarn-playground:not([controls])").all();
    assert.ok(figures.length >= 2);
    for (const figure of figures) {
      const before = await state(figure);
      await press(figure, "second");
      await page.keyboard.press("ArrowRight");
      assert.ok((await state(figure)).time_ms > before.time_ms);
    }
    assert.match(page.url(), /embedding\.html$/);
  }));

test("the npm tarball works in a Vite page", async (t) => {
  const root = mkdtempSync(join(tmpdir(), "yarn-playground-"));
  t.after(() => rmSync(root, { recursive: true }));
  writeFileSync(join(root, "package.json"), "{}");
  execFileSync("npm", ["install", "--offline", "--no-audit", process.env.YARN_PLAYGROUND_TARBALL], { cwd: root });
  const page = `${HEAD}<script type="module">import "yarn-playground"</script><yarn-playground example="fifo"></yarn-playground>`;
  writeFileSync(join(root, "index.html"), page);
  await build({ root, base: "./", logLevel: "error" });
  await withPage({ root: join(root, "dist") }, async (page) => {
    await whenReady(page.locator("yarn-playground"));
    await press(page, "Open in the full playground");
    await press(page, "second");
    await sees(page.locator(".rows"), "submits");
    await press(page, "Settings");
    await sees(page.getByRole("dialog"), "Scheduler");
  });
});

test("a figure shows the view that it is to open on, though its views do not name it", () => {
  const files = { "docs.html": `${HEAD}${SCRIPT}<yarn-playground example="fifo" view="charts"></yarn-playground>` };
  return withPage({ path: "docs.html", files }, (page) => page.locator(".chart").first().waitFor());
});
