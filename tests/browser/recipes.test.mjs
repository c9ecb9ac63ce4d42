// The recipes of docs/recipes.md, in the page and with the command, on 200 nodes and 27 queues.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { test } from "node:test";
import { gunzipSync } from "node:zlib";
import { withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { button, inspector, press, sees } = user;
const LAPTOP = { viewport: { width: 1366, height: 657 } };
const RERUNS_MS = 90_000;

const read = (name) => readFileSync(new URL(`../cases/operator/${name}`, import.meta.url));
const host = (index) => ({
  nodeHostName: `w${index + 1}.example.org`,
  rack: `/rack${Math.floor(index / 20)}`,
  totalResource: { memory: 65536, vCores: 16 },
});
const SETTINGS = { "yarn-site.xml": `${read("yarn-site.xml")}`, "fair-scheduler.xml": `${read("fair-scheduler.xml")}` };
const NODES = { "nodes.json": JSON.stringify({ nodes: { node: Array.from({ length: 200 }, (_, it) => host(it)) } }) };
const LOG = { "rm.log": `${gunzipSync(read("rm.log.gz"))}` };
const JOB = `${read("spark-submit.txt")}`;

/** Runs each command beside the files, with `FILES` for their names, and returns what the last has printed. */
function commands(files, ...lines) {
  const cwd = mkdtempSync(join(tmpdir(), "yarn-playground-"));
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, name), text);
  const words = (line) => line.replace("FILES", Object.keys(files).join(" ")).split(" ");
  const run = (line) => `${execFileSync(process.env.YARN_PLAYGROUND, words(line), { cwd, stdio: "pipe" })}`;
  return lines.map(run).at(-1).replace(/\s+/g, " ");
}

/** Fails unless the control can be pressed without scrolling, with nothing over it. */
async function assertInSight(control) {
  const isOnTop = await control.evaluate((it) => {
    const { x, y, width, height } = it.getBoundingClientRect();
    return it.contains(it.getRootNode().elementFromPoint(x + width / 2, y + height / 2));
  });
  assert.ok(isOnTop, `${await control.innerText()} is out of sight`);
}

test("why a spark-submit gets so few executors", () =>
  withPage(LAPTOP, async (page) => {
    await press(page, "Import");
    await user.fillIn(page, { "Paste what you have": JOB }, "Import");
    await sees(inspector(page), "It has 50 executors, which is all that it asks for.");
    await sees(inspector(page), "Nothing has told of your queues, container sizes, nodes and node sizes yet.");
    await user.drop(page, { ...SETTINGS, ...NODES });
    await sees(inspector(page), /It has 17 of 50 executors.*root.adhoc.analysts may use at most 160 GB/);
    await button(page, "Report for a ticket…").waitFor({ timeout: RERUNS_MS });
    await assertInSight(button(page, "Apply").first());

    await press(page, "Report for a ticket…");
    const report = await user.downloaded(page, "Download report.md");
    assert.match(report, /\n- fair.root.adhoc.analysts.maxResources = 163840 mb, 40 vcores\n\+ fair/);
    assert.match(report, /churn gets 50 of 50 executors instead of 17/);
    await press(page, "Done");
    await press(page, "Apply");
    await sees(inspector(page), "It has 50 executors");

    await page.goto(report.match(/\]\((http.*)\)/)[1]);
    await sees(inspector(page), "It has 17 of 50 executors");
    const files = { "job.txt": JOB, ...SETTINGS, ...NODES };
    assert.match(
      commands(files, "import FILES -o job.toml", "explain job.toml"),
      /17 of 50 executors Why \[queue-max\]/,
    );
  }));

test("what happened in a log, and what would have prevented it", () =>
  withPage(LAPTOP, async (page) => {
    await user.drop(page, { ...LOG, ...SETTINGS });
    await sees(page.locator("tbody tr").first(), /invoices.*4m 48s · Limit on running applications.*22:13:40/);
    await press(page, /^4m 48s/);
    await sees(inspector(page), "root.prod.billing may run 2 applications at once");
    const fix = "Raise maxRunningApps of root.prod.billing to 3";
    await inspector(page).getByText(fix).waitFor({ timeout: RERUNS_MS });
    await assertInSight(button(page, "Apply").first());
    await press(page, "Apply");
    await sees(page.locator('[data-row="app:invoices"]'), "SUCCEEDED");

    const told = commands({ ...LOG, ...SETTINGS }, "import FILES -o night.toml", "explain night.toml --longest-wait");
    assert.ok(told.includes(`${fix}: invoices starts after 1s instead of 4m 49s`), told);
  }));

test("who loses under Capacity", () =>
  withPage(LAPTOP, async (page) => {
    const verdicts = page.getByRole("list", { name: "Each queue" });
    const verdict = (text) => verdicts.getByRole("listitem").filter({ hasText: text }).waitFor({ timeout: RERUNS_MS });
    await user.drop(page, { ...LOG, ...SETTINGS });
    await press(page, "Scheduler");
    await press(page, "Convert to the Capacity scheduler");
    await verdict(/loses in root.prod.ingest/);
    await sees(page.locator(".report .callout"), "2 × minResources");
    await press(page, "Find a fix");
    await button(page, "Report for a ticket…").waitFor({ timeout: RERUNS_MS });
    await press(page, "Apply");
    await verdict(/gains in root.prod.ingest/);

    const told = commands({ ...LOG, ...SETTINGS }, "convert FILES -o new --seeds 2");
    assert.match(
      told,
      /loses in root.prod.ingest.* Proof With the first setting, against Fair: in root.prod.ingest, applications end \w+ sooner/,
    );
  }));

test("a log that is too large to hold is read in pieces, and a rack of its nodes is removed at once", () =>
  withPage(LAPTOP, async (page) => {
    await user.drop(page, NODES);
    await sees(page.locator(".checklist"), "200 nodes");
    await press(page, "Nodes");
    await page.getByLabel("Filter", { exact: true }).fill("rack3");
    await sees(page.locator(".toolbar"), "20 of 200 nodes");
    await user.click(page.getByLabel("Tick all that the filter lets through"));
    await press(page, "Remove");
    await sees(page.locator(".metrics"), /Active Nodes\s*180/);

    const log = readFileSync(new URL("../cases/logs/fair.log", import.meta.url), "utf8");
    const file = join(mkdtempSync(join(tmpdir(), "yarn-playground-")), "rm.log");
    writeFileSync(file, log.replaceAll("\n", `\n${"x".repeat(60_000)}\n`));
    await press(page, "Import");
    await page.getByLabel("Or choose files").setInputFiles(file);
    await page.getByText("Loaded rm.log").waitFor({ timeout: RERUNS_MS });
    await press(page, "Applications");
    await sees(page.locator("tbody"), "load, hourly");
  }));
