// Draining, plans and releases, as somebody reaches them in the page.

import assert from "node:assert/strict";
import { test } from "node:test";

import { withPage } from "./harness.mjs";
import { click, fillIn, inspector, press, scenario, seek, sees } from "./user.mjs";

test("ticked nodes are drained at a later time, and can be recommissioned", () =>
  withPage({ path: "#example=small-cluster" }, async (page) => {
    await press(page, "Operate");
    await click(page.getByRole("tab", { name: "Nodes" }));
    await click(page.getByRole("checkbox", { name: /n2/ }));
    await press(page, "Drain…");
    await fillIn(page, { At: "5s", "Wait at most": "2s" }, "Drain");
    assert.match(await scenario(page), /decommission/);
    await seek(page, "12s");
    await sees(page.getByRole("table"), /DECOMMISSIONED/);
    await press(page, "Recommission");
    await seek(page, "15s");
    assert.doesNotMatch(await page.getByRole("table").innerText(), /DECOMMISSION/);
  }));

test("a plan is drawn over time, and a reservation can be added to it", () =>
  withPage({ path: "#v=1&lesson=plan&step=3" }, async (page) => {
    await press(inspector(page), "Reserve…");
    await fillIn(page, { Name: "audit" }, "Reserve");
    await seek(page, "20s");
    assert.deepEqual(await page.locator(".layer-name").allTextContents(), ["month-end", "backup", "audit"]);
  }));
