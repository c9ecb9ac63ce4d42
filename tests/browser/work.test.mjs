// What a user has made stays until she deletes it, and her secrets stay home.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { inflateSync } from "node:zlib";
import { FIRST_LOOK, whenReady, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, fillIn, inspector, node, press, queue, sees } = user;
const SECRET = "hunter2";
const SITE = user.hadoopXml({ "yarn.scheduler.minimum-allocation-mb": 512, "hadoop.zk.auth": SECRET });
const QUEUES = user.hadoopXml({
  "yarn.scheduler.capacity.root.queues": "web",
  "yarn.scheduler.capacity.root.web.capacity": 100,
});
const RELEASED = JSON.parse(readFileSync(new URL("../released/244cdbb/page.json", import.meta.url), "utf8"));

const element = (page) => page.locator("yarn-playground");
const home = (page) => page.url().split("#")[0];
const dialog = (page) => page.getByRole("dialog");
const unpacked = (link) => inflateSync(Buffer.from(link.split("scenario=")[1], "base64url")).toString();

async function visit(page, url) {
  await page.goto("about:blank");
  await page.goto(url);
  await whenReady(element(page));
}

async function reload(page) {
  await page.reload();
  await Promise.all((await element(page).all()).map(whenReady));
}

async function addNode(page, memory) {
  await press(page, "Add nodes");
  await fillIn(page, { Memory: memory }, "Add");
  await sees(page.locator(".nodes"), `0 of ${memory}`);
}

async function names(page) {
  await press(page, "My scenarios");
  await sees(dialog(page), "My scenarios");
  const found = await dialog(page).locator(".open strong").allInnerTexts();
  await press(page, "Done");
  return found;
}

async function open(page, name) {
  await press(page, "My scenarios");
  await press(page, `Open ${name}`);
}

const MINE = "Two teams share a cluster";

test("an incident, a change to a link, and Undo between links all leave her scenario alone", () =>
  withPage(FIRST_LOOK, async (page) => {
    await addNode(page, "11 GB");
    const mine = await user.scenario(page);
    await press(page, "Incidents");
    await user.click(page.locator(".menu").getByRole("button").first());
    await reload(page);
    assert.deepEqual(await names(page), [MINE]);
    for (const example of ["gpus", "fifo"]) {
      await page.evaluate((example) => (location.hash = `example=${example}`), example);
      await sees(page.locator(".queues"), example === "fifo" ? "FIFO" : "Capacity");
    }
    await press(page, "Undo");
    await addNode(page, "13 GB");
    await reload(page);
    await sees(page.locator(".nodes"), "0 of 13 GB");
    assert.equal((await names(page)).length, 2);
    await open(page, MINE);
    assert.equal(await user.scenario(page), mine);
  }));

test("Back leads from a link to her scenario, and a damaged link shows it behind the message", () =>
  withPage(FIRST_LOOK, async (page) => {
    await addNode(page, "11 GB");
    await page.evaluate(() => (location.hash = "example=fifo"));
    await sees(page.locator(".queues"), "FIFO");
    await press(page, "second");
    await page.waitForURL(/example=fifo&at=1000ms/);
    await page.goBack();
    await sees(node(page, "n5"), "11 GB");
    await visit(page, `${home(page)}#${RELEASED.links[0].fragment.slice(1, -9)}`);
    await sees(page.getByRole("alert"), /the link.*damaged/);
    await sees(node(page, "n5"), "11 GB");
  }));

test("scenarios are started, renamed, duplicated and deleted, and each keeps its comparison", () =>
  withPage(FIRST_LOOK, async (page) => {
    await press(page, "Compare");
    await press(page, "Duplicate as A");
    await press(page, "ResourceManager");
    await addNode(page, "11 GB");
    await press(page, "Compare");
    await press(page, "My scenarios");
    await press(page, `Rename ${MINE}`);
    await page.keyboard.type("<b>Nightly</b>");
    await page.keyboard.press("Enter");
    await press(page, "Duplicate <b>Nightly</b>");
    await press(page, "Start an empty one");
    await sees(inspector(page), "Untitled");
    await sees(page.locator(".report"), "Keep a copy of this scenario");
    await reload(page);
    // The original may have been saved once more after it was copied, so either can be the later one.
    const [latest, ...others] = await names(page);
    assert.deepEqual([latest, others.sort()], ["Untitled", ["<b>Nightly</b>", "<b>Nightly</b> (2)"]]);
    await open(page, "<b>Nightly</b> (2)");
    await sees(page.locator(".report"), /B differs from A.*11 GB/);
    await press(page, "My scenarios");
    await press(page, "Delete <b>Nightly</b> (2)");
    await press(page, "Delete for good");
    await reload(page);
    assert.deepEqual(await names(page), ["Untitled", "<b>Nightly</b>"]);
  }));

test("an older tab overwrites nothing by stepping, and its own change is saved beside the newer one", () =>
  withPage(FIRST_LOOK, async (older) => {
    await addNode(older, "11 GB");
    const newer = await older.context().newPage();
    await visit(newer, home(older));
    await addNode(newer, "13 GB");
    await press(older, "second");
    await sees(older.locator(".clock"), "00:01.000");
    await reload(newer);
    await sees(node(newer, "n6"), "13 GB");
    await addNode(older, "15 GB");
    await sees(older.getByRole("status"), "Another tab has changed this scenario");
    await Promise.all([older, newer].map(reload));
    await sees(node(older, "n6"), "15 GB");
    await sees(node(newer, "n6"), "13 GB");
  }));

test("two embedded lessons keep each other's progress", () => {
  const files = {
    "docs.html": `<!doctype html><link rel="icon" href="data:,"><script type="module" src="yarn-playground.js"></script>
      <yarn-playground lesson="heartbeat"></yarn-playground><yarn-playground lesson="limits"></yarn-playground>`,
  };
  return withPage({ path: "docs.html", files }, async (page) => {
    for (const figure of await element(page).all()) await press(figure, "Next");
    await reload(page);
    for (const figure of await element(page).all()) await sees(figure.locator(".lesson"), "Step 2 of");
  });
});

test("a full store says so, a reload still finds the work, and deleting something makes room", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, { "large.toml": `version = 1\ndescription = "${randomBytes(400).toString("hex")}"` });
    await sees(page.getByRole("status"), "Loaded");
    await page.evaluate(() => {
      let filler = "";
      for (let step = 1 << 23; step > 0; step >>= 1) {
        try {
          localStorage.setItem("filler", filler + "x".repeat(step));
          filler += "x".repeat(step);
        } catch {
          // Too much; the next step is half as large.
        }
      }
    });
    await user.drop(page, { "small.toml": "version = 1\nnodes = [{}]" });
    await sees(page.getByRole("alert"), /not saved.*full/);
    await reload(page);
    await sees(node(page, "n1"), "8 GB");
    await press(page, "second");
    await press(page, "Not saved");
    await press(page, "Delete large.toml");
    await press(page, "Delete for good");
    await press(page, "Done");
    assert.deepEqual(await names(page), ["small.toml"]);
    assert.equal(await user.button(page, "Not saved").count(), 0);
  }));

test("a lesson with files survives a reload and travels in a link, without its secrets", () =>
  withPage(FIRST_LOOK, async (page) => {
    const steps = '[[steps]]\ntext = "One."\n[[steps]]\ntext = "Two."';
    const lesson = `version = 1\nconfig.files = ["q.xml", "site.xml"]\nnodes = [{}]\n${steps}`;
    await user.drop(page, { "lesson.toml": lesson, "q.xml": QUEUES, "site.xml": SITE });
    await press(page, "Next");
    await reload(page);
    await sees(page.locator(".lesson"), "Step 2 of 2");
    assert.ok((await user.scenario(page)).includes(SECRET) && !page.url().includes("#"));
    await press(page, "Share");
    const link = await page.getByRole("group", { name: "Link" }).innerText();
    await page.evaluate(() => localStorage.clear());
    await visit(page, link);
    await sees(page.locator(".lesson"), "Step 2 of 2");
    await sees(queue(page, "root.web"), "8 GB");
    assert.ok(!unpacked(link).includes(SECRET));
  }));

test("files that are dropped on a form lose nothing that was typed, and the theme is remembered", () =>
  withPage(FIRST_LOOK, async (page) => {
    await press(page, "Dark theme");
    await press(page, "Import");
    await fillIn(page, { "Paste what you have": "half a thought" });
    await user.drop(page, { "package.json": '{"version": "1.0.0"}' });
    await sees(dialog(page), /package\.json.*unrelated/);
    assert.equal(await page.getByLabel("Paste what you have").inputValue(), "half a thought");
    await press(page, "Cancel");
    await press(page, "Submit");
    await fillIn(page, { Name: "mine" });
    await user.drop(page, { "queues.xml": QUEUES });
    await sees(dialog(page), "Nothing was loaded");
    await press(dialog(page), "Submit");
    await sees(app(page, "mine"), "mine");
    await reload(page);
    assert.equal(await page.locator(".frame").getAttribute("data-theme"), "dark");
  }));

test("links, snippets and a saved scenario leave secrets out unless she asks; her own copies stay whole", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, { "yarn-site.xml": SITE });
    await sees(page.getByRole("status"), "Loaded");
    await reload(page);
    assert.ok((await user.scenario(page)).includes(SECRET) && !page.url().includes("#"));
    const shared = async () => {
      const text = (name) => page.getByRole("group", { name }).innerText();
      const frame = (await text(/As an iframe/)).split('"></iframe>')[0];
      return [unpacked(await text("Link")), await text(/As an element/), unpacked(frame)];
    };
    await press(page, "Share");
    await sees(page.getByRole("group", { name: "Left out" }), "hadoop.zk.auth");
    assert.ok((await shared()).every((text) => !text.includes(SECRET) && text.includes("minimum-allocation-mb")));
    await fillIn(page, { "Include my files whole": true });
    assert.ok((await shared()).every((text) => text.includes(SECRET)));
    await press(page, "Done");
    await press(page, "Export");
    assert.equal(await user.downloaded(page, "Download yarn-site.xml"), SITE);
    assert.ok(!(await user.downloaded(page, "Download scenario.toml")).includes(SECRET));
    await fillIn(page, { "Include my files whole": true });
    assert.equal(await user.downloaded(page, "Download scenario.toml"), await user.scenario(page));
  }));

test("queues on the sample start her own scenario; a wrong file changes nothing, and a right one keeps the old", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, { "capacity-scheduler.xml": QUEUES, "yarn-site.xml": SITE });
    await sees(page.locator('[data-row="app:sample1"]'), "web");
    const mine = await user.scenario(page);
    assert.doesNotMatch(mine, /Two teams|ingest/);
    await user.drop(page, { "hdfs-site.xml": user.hadoopXml({ "dfs.replication": 2 }) });
    await sees(page.getByRole("status"), /Nothing has changed.*hdfs-site\.xml is not used/);
    assert.equal(await user.scenario(page), mine);
    await user.drop(page, { "fair.xml": "<allocations><queue name='bi'/></allocations>" });
    await sees(page.getByRole("status"), /Replaced: capacity-scheduler\.xml.*stays under My scenarios/);
    await reload(page);
    await open(page, "capacity-scheduler.xml and yarn-site.xml");
    assert.equal(await user.scenario(page), mine);
  }));

async function assertOpensAs(page, { scenario, state, step, about }) {
  const { time_ms, moment, containers, apps, event } = await user.state(element(page));
  const listed = apps.map((app) => `${app.name} ${app.state} ${app.queue} ${app.running}`);
  assert.equal(await user.scenario(page), scenario, about);
  const { moment: released, ...expected } = state;
  assert.deepEqual({ time_ms, containers, apps: listed, event: event && event.name }, expected, about);
  if (step) await sees(page.locator(".lesson"), step);
  // The released spelling of the moment leads to the same place.
  await user.seek(page, released);
  assert.equal((await user.state(element(page))).moment, moment, about);
}

test("links made at 244cdbb open whole, on the same event", () =>
  withPage(FIRST_LOOK, async (page) => {
    const site = home(page);
    for (const link of RELEASED.links) {
      await visit(page, site + link.fragment);
      await assertOpensAs(page, link);
    }
  }));

test("what was stored at 244cdbb opens whole, and what was set aside there stays", () =>
  withPage(FIRST_LOOK, async (page) => {
    const [stored] = RELEASED.storage;
    const damaged = stored.items["yarn-playground.work"].slice(0, -9);
    const items = { ...stored.items, "yarn-playground.work.unreadable": damaged };
    await page.evaluate((items) => Object.entries(items).forEach((item) => localStorage.setItem(...item)), items);
    for (let visits = 0; visits < 2; visits++) {
      await visit(page, home(page));
      await assertOpensAs(page, stored);
    }
    await open(page, "Work that was set aside");
    await sees(page.getByRole("alert"), "damaged");
    assert.deepEqual((await names(page)).sort(), ["My scenario", "Work that was set aside"]);
    await press(page, "Lessons");
    await sees(page.locator(".menu"), /from submission to finishstep 3/);
  }));

test("every example, incident and lesson that 244cdbb had still opens by its name", () =>
  withPage(FIRST_LOOK, async (page) => {
    const names = readFileSync(new URL("../released/244cdbb/names.txt", import.meta.url), "utf8");
    await page.evaluate(async (names) => {
      const figure = document.body.appendChild(document.createElement("yarn-playground"));
      for (const name of names.trim().split("\n")) {
        figure.setAttribute(...name.split("="));
        await figure.ready;
      }
    }, names);
    await sees(page.locator(".embedded .lesson"), "Step 1 of");
  }));
