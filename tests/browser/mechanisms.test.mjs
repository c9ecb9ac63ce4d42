// Draining, plans and releases, as somebody reaches them in the page.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { withPage } from "./harness.mjs";
import { click, drop, fillIn, inspector, press, queue, scenario, seek, sees, select } from "./user.mjs";

test("ticked nodes are drained at a later time, and can be recommissioned", () =>
  withPage({ path: "#example=small-cluster" }, async (page) => {
    await press(page, "Operate");
    await press(page, "Nodes");
    await click(page.getByRole("checkbox", { name: /n2/ }));
    await press(page, "Drain…");
    await fillIn(page, { At: "5s", "Wait at most": "2s" }, "Drain");
    assert.match(await scenario(page), /decommission/);
    await seek(page, "12s");
    const table = page.getByRole("group", { name: "Nodes" }).getByRole("table");
    await sees(table, /DECOMMISSIONED/);
    await press(page, "Recommission");
    await seek(page, "15s");
    assert.doesNotMatch(await table.innerText(), /DECOMMISSION/);
  }));

test("a plan is drawn over time, and a reservation can be added to it", () =>
  withPage({}, async (page) => {
    const lesson = readFileSync(new URL("../../lessons/plan.toml", import.meta.url), "utf8");
    await drop(page, { "plan.toml": lesson.split("[[steps]]")[0] });
    await sees(page.locator(".frame"), /billing/);
    await seek(page, "15s");
    await press(page, "Charts");
    await select(queue(page, "root.plan"));
    await press(inspector(page), "Reserve…");
    await fillIn(page, { Name: "audit" }, "Reserve");
    await seek(page, "20s");
    assert.deepEqual(await page.locator(".layer-name").allTextContents(), ["1: month-end", "2: backup", "3: audit"]);
  }));
