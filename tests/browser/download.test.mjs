// What is downloaded before the page is usable, and what happens when the rest is slow to come or fails to.
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { test } from "node:test";
import { withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { press, sees } = user;
const BUDGET = 750_000;
const TOOLS = "yarn-playground-tools.bin";
const HEAD = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
  <script type="module" src="yarn-playground.js"></script>`;
const QUEUES = user.hadoopXml({
  "yarn.scheduler.capacity.root.queues": "web",
  "yarn.scheduler.capacity.root.web.capacity": 100,
});

const inProject = (path) => new URL(`../../${path}`, import.meta.url);
const namesIn = (folder) => readdirSync(inProject(folder)).flatMap((file) => file.match(/^.*(?=\.toml$)/) ?? []);
const tools = readFileSync(inProject(`dist/${TOOLS}`));

function assertWithinBudget(downloads) {
  const bytes = user.gzippedSize(downloads);
  assert.ok(bytes > BUDGET / 4 && bytes <= BUDGET, `${bytes} bytes in ${[...downloads.keys()]}`);
}

test("the page plays, steps, seeks and inspects within the budget", () =>
  withPage({}, async (page, downloads) => {
    await press(page, "Play");
    await sees(user.caption(page), "ACCEPTED");
    await press(page, "Pause");
    await press(page, "second");
    await user.seek(page, "8s");
    for (const row of [user.app(page, "ingest"), user.queue(page, "root.etl"), user.node(page, "n1")]) {
      await user.select(row);
    }
    await sees(user.inspector(page), "n1");
    for (const tab of ["Sequence", "States", "Charts"]) await press(page, tab);
    assertWithinBudget(downloads);
    await page.reload();
    await sees(page.locator(".clock"), "00:08.000");
    assert.ok(!downloads.has(TOOLS));
  }));

test("so does an embed of a scenario with its files, and of every example, incident and lesson", () => {
  const files = {
    "docs.html": `${HEAD}<yarn-playground src="demo.toml"></yarn-playground>`,
    "demo.toml": 'version = 1\nconfig.files = ["queues.xml"]\nnodes = [{ count = 2 }]\napps = [{ queue = "web" }]',
    "queues.xml": QUEUES,
  };
  return withPage({ path: "docs.html", files }, async (page, downloads) => {
    await press(page, "event");
    await sees(user.caption(page), "user submits app to web");
    const examples = [...namesIn("examples"), ...namesIn("incidents")].map((name) => ["example", name]);
    for (const setting of [...examples, ...namesIn("lessons").map((name) => ["lesson", name])]) {
      await page.locator("yarn-playground").evaluate(async (playground, [kind, name]) => {
        playground.removeAttribute("src");
        playground.setAttribute(kind, name);
        await playground.ready;
        // A lesson may select an application that waits, which begins the search for fixes.
        if (kind === "example") await playground.seek("40s");
      }, setting);
      if (setting[0] === "example") assertWithinBudget(downloads);
    }
  });
});

test("the page goes on while the tools come, and then does what was asked", async () => {
  let resolve;
  const promise = new Promise((settle) => (resolve = settle));
  await withPage({ files: { [TOOLS]: promise } }, async (page) => {
    await press(page, "Settings");
    await sees(page.getByRole("status"), "Loading");
    await press(page, "second");
    await sees(page.locator(".clock"), "00:01.000");
    resolve(tools);
    await sees(page.getByRole("dialog"), "Scheduler");
  });
});

test("a failed download is explained, loses nothing and can be tried again", async () => {
  const files = { [TOOLS]: "<p>Sign in to use this network" };
  await withPage({ path: "#example=fifo&at=6s", files }, async (page) => {
    const before = await user.scenario(page);
    await user.drop(page, { "queues.xml": QUEUES });
    await sees(page.getByRole("alert"), /could not be downloaded.*tools\.bin: it is not the file that was built/s);
    files[TOOLS] = tools.subarray(0, tools.length / 2);
    await press(page, "Try again");
    await sees(page.getByRole("alert"), "it is cut short");
    files[TOOLS] = Buffer.from("\0asm\x01\0\0\0");
    await press(page, "Try again");
    await sees(page.getByRole("alert"), "the site has changed");
    assert.equal(await user.scenario(page), before);
    await sees(page.locator(".clock"), "00:06.000");
    delete files[TOOLS];
    await press(page, "Try again");
    await sees(page.getByRole("status"), "Loaded queues.xml");
  });
});

test("a script's load waits for the tools, and is refused if they fail; elements share them", () => {
  const files = { "docs.html": HEAD + "<yarn-playground></yarn-playground>".repeat(2), [TOOLS]: "" };
  const json = JSON.stringify({ version: 1, title: "From JSON" });
  const load = (element) => element.evaluate((it, json) => it.load(json).then(() => it.scenario, String), json);
  return withPage({ path: "docs.html", files }, async (page) => {
    const [first, second] = await page.locator("yarn-playground").all();
    assert.match(await load(first), /^Error: .*tools\.bin/);
    delete files[TOOLS];
    assert.match(await load(first), /From JSON/);
    files[TOOLS] = "";
    assert.match(await load(second), /From JSON/);
  });
});
