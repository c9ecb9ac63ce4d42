import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { FIRST_LOOK, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, caption, fillIn, inspector, node, press, queue, sees } = user;

const queues = (web) =>
  user.hadoopXml({
    "yarn.scheduler.capacity.root.queues": "web,batch",
    "yarn.scheduler.capacity.root.web.capacity": web,
    "yarn.scheduler.capacity.root.batch.capacity": 25,
  });

test("a newcomer brings a file, adds a node and a queue, and steps an application from NEW to FINISHED", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, { "capacity-scheduler.xml": queues(75) });
    await sees(page.locator(".checklist"), "3 queues under Capacity");
    await press(page, "ResourceManager");
    await sees(queue(page, "root.web"), "0 of 24 GB");
    await press(page, "Add nodes");
    await fillIn(page, { Memory: "16 GB" }, "Add");
    await sees(node(page, "n5"), "0 of 16 GB");
    await press(page, "Add queue");
    await fillIn(page, { Name: "adhoc", Guarantee: 20 });
    await sees(page.getByRole("dialog"), "web 75% → 60%, batch 25% → 20%");
    await press(page, "Add");
    await sees(queue(page, "root.adhoc"), "0 of 9.6 GB");
    await press(page, "Submit");
    await fillIn(page, { Name: "mine", Queue: "root.adhoc", Tasks: 2, Duration: "3s" });
    await page.getByLabel("Do it now").check();
    await press(page.getByRole("dialog"), "Submit");
    await sees(caption(page), "alice submits mine to root.adhoc");
    await sees(app(page, "mine"), /NEW(?!_)/);
    await user.select(app(page, "mine"));
    await press(page, "event");
    await sees(caption(page), "mine goes from NEW to NEW_SAVING");
    for (const state of ["SUBMITTED", "ACCEPTED", "RUNNING", "FINAL_SAVING", "FINISHING", "FINISHED"]) {
      await user.runUntil(page, "mine changes state");
      await sees(caption(page), new RegExp(`mine goes from \\w+ to ${state}:`));
      await sees(app(page, "mine"), state);
    }
    await sees(inspector(page), "SUCCEEDED");
  }));

test("the page and the command line tell the same events", () =>
  withPage(FIRST_LOOK, async (page) => {
    const folder = mkdtempSync(join(tmpdir(), "yarn-playground-"));
    const generated = `${readFileSync(new URL("../../examples/busy-day.toml", import.meta.url))}`;
    for (const [example, until] of [
      ["first-look", "30s"],
      ["fair-shares", "20s"],
      ["", "20s"],
    ]) {
      if (example) await page.goto(`${page.url().split("#")[0]}#example=${example}`);
      else await user.drop(page, { "busy-day.toml": generated });
      await sees(inspector(page), { "first-look": "Two teams", "fair-shares": "The Fair", "": "busy" }[example]);
      await user.seek(page, until);
      writeFileSync(join(folder, "scenario.toml"), await user.scenario(page));
      spawnSync(process.env.YARN_PLAYGROUND, ["run", "scenario.toml", "--until", until, "--log", "native.log"], {
        cwd: folder,
      });
      const native = readFileSync(join(folder, "native.log"), "utf8");
      assert.ok(native.split("\n").length > 500);
      assert.equal(await user.downloaded(page, "Save log"), native);
    }
  }));

test("a broken file or form value says where and why, and changes nothing", () =>
  withPage(FIRST_LOOK, async (page) => {
    const before = await user.scenario(page);
    await user.drop(page, { "capacity-scheduler.xml": queues("lots") });
    await sees(page.getByRole("alert"), /capacity-scheduler\.xml:3.*root\.web\.capacity.*lots/);
    await user.drop(page, { "cut.xml": queues(75).slice(0, -30) });
    await sees(page.getByRole("alert"), /cut\.xml:\d/);
    await press(page, "Add nodes");
    await fillIn(page, { Memory: "plenty" }, "Add");
    await sees(page.locator(".field", { has: page.getByLabel("Memory") }), "plenty");
    await fillIn(page, { Memory: "8 GB", Rack: "r9" }, "Add");
    await sees(page.locator(".field", { has: page.getByLabel("Rack") }), "write a path such as");
    await press(page, "Cancel");
    assert.equal(await user.scenario(page), before);
  }));

test("nodes, queues and applications can be edited, removed and killed, and that undone", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.select(node(page, "n2"));
    await press(page, "Edit…");
    await fillIn(page, { Memory: "4096" }, "Apply");
    await sees(node(page, "n2"), "0 of 4 GB");
    await press(page, "Remove…");
    await fillIn(page, {}, "Remove");
    await sees(queue(page, "root"), "0 of 24 GB");
    await user.select(queue(page, "root.ml"));
    await press(page, "Remove…");
    await fillIn(page, {}, "Remove");
    await sees(app(page, "train"), "bob · etl");
    await press(page, "Undo");
    await sees(app(page, "train"), "bob · ml");
    await user.seek(page, "8s");
    await user.select(app(page, "train"));
    await press(page, "Kill");
    await sees(app(page, "train"), "KILLED");
  }));

test("playing moves the clock, and pausing stops it", () =>
  withPage(FIRST_LOOK, async (page) => {
    await page.getByLabel("Speed").selectOption("100×");
    await press(page, "Play");
    await sees(caption(page), "Every application has ended");
    await page.getByLabel("Speed").selectOption("Highlights");
    await press(page, "Replay");
    await press(page, "Pause");
    const { playing, ended } = await user.state(page.locator("yarn-playground"));
    assert.deepEqual({ playing, ended }, { playing: false, ended: false });
  }));

test("names stay text in the page, the SVG and the CSV", () =>
  withPage(FIRST_LOOK, async (page) => {
    for (const name of ["<script>alert(1)</script>", "=1+1"]) {
      await press(page, "Submit");
      await fillIn(page, { Name: name }, "Submit");
      await sees(app(page, name), name);
    }
    await press(page, "Charts");
    await sees(page.locator(".chart"), "<script>");
    const svg = await user.downloaded(page, "Save as SVG");
    assert.ok(svg.includes("&lt;script&gt;") && !svg.includes("<script"));
    await press(page, "Export");
    assert.doesNotMatch(await user.downloaded(page, "Download apps.csv"), /(^|,)"?=1\+1/m);
  }));

test("a second change to a running node keeps the first", () =>
  withPage({ path: "#example=first-look&at=5s" }, async (page) => {
    await user.select(node(page, "n1"));
    for (const change of [{ Memory: "32 GB" }, { Vcores: "12" }]) {
      await press(page, "Edit…");
      await fillIn(page, change, "Apply");
    }
    await sees(node(page, "n1"), /of 32 GB.*\/12 vcores/);
  }));

test("settings can be applied whatever the file's seed", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, { "seeded.toml": "version = 1\nseed = 5000000000" });
    await sees(page.getByRole("status"), "seeded.toml");
    await press(page, "Settings");
    await fillIn(page, { Scheduler: "Fair" }, "Apply and run again");
    await sees(page.getByRole("status"), "Changed the settings");
    assert.match(await user.scenario(page), /seed = 5000000000/);
  }));

test("a queue's figures name a shared unit once, so that they fit", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.seek(page, "1537ms");
    await sees(queue(page, "root.etl"), "5 of 19.2 GB · wants 10 GB");
  }));

test("forms take what people type, and refuse or remark on what nobody means", () =>
  withPage(FIRST_LOOK, async (page) => {
    const edit = async (path, values) => {
      await user.select(queue(page, path));
      await press(page, "Edit…");
      await fillIn(page, values, "Apply");
    };
    await edit("root.etl", { "Masters’ share": 50 });
    await sees(page.getByRole("dialog"), "is not a share");
    await fillIn(page, { "Masters’ share": "50%", Guarantee: "50%", Maximum: "30%" }, "Apply");
    await sees(page.getByRole("status"), "may use 30% of the cluster, less than its guarantee of 50%");
    assert.match(await user.scenario(page), /etl\.maximum-am-resource-percent" = "0\.5"/);
    await press(page, "Add queue");
    await fillIn(page, { Guarantee: 20 });
    await sees(page.getByRole("dialog").locator(".hint"), /^ml 50% → 30%$/);
    await press(page, "Cancel");
    await press(page, "Submit");
    await fillIn(page, { Copies: 0 }, "Submit");
    await sees(page.getByRole("dialog"), "must be at least 1");
    await press(page, "Cancel");
    await press(page, "Settings");
    await fillIn(page, { Scheduler: "Fair" }, "Apply and run again");
    await edit("root.ml", { Weight: -1 });
    await sees(page.getByRole("dialog"), "cannot be negative");
  }));

test("every saved SVG is well-formed, whatever the names", () =>
  withPage(FIRST_LOOK, async (page) => {
    await user.drop(page, {
      "names.json": readFileSync(new URL("../cases/formats/names.json", import.meta.url), "utf8"),
    });
    await sees(page.getByRole("status"), "Loaded");
    await user.seek(page, "5s");
    for (const tab of ["Cluster", "ResourceManager", "Sequence", "States", "Charts"]) {
      await press(page, tab);
      const svg = await user.downloaded(page, "Save as SVG");
      const faults = (svg) =>
        new DOMParser().parseFromString(svg, "image/svg+xml").querySelectorAll("parsererror").length;
      assert.equal(await page.evaluate(faults, svg), 0, tab);
    }
  }));
