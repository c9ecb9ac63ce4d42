// What a user does on the page, and reads off it. `scope` is a page, or one element on it.
import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";

export const button = (scope, name) => scope.getByRole("button", { name, exact: typeof name === "string" });
export const app = (scope, name) => scope.locator(`[data-app="${name}"]`);
export const queue = (scope, path) => scope.locator(`[data-queue="${path}"]`);
export const node = (scope, name) => scope.locator(`[data-node="${name}"]`);
export const inspector = (scope) => scope.getByRole("group", { name: "Inspector" });
export const caption = (scope) => scope.locator(".caption");
export const select = (row) => click(row.getByRole("button").first());
export const press = (scope, name) => click(button(scope, name).first());

/** Waits until the controller has carried out all that the user has asked for. */
export const settled = (page) => page.locator(".frame[aria-busy]").first().waitFor({ state: "detached" });

export async function click(locator) {
  await locator.click();
  await settled(locator.page());
}

/** Waits until the text is there, and otherwise fails with the text that is. */
export async function sees(locator, expected) {
  try {
    await locator.filter({ hasText: expected }).first().waitFor();
  } catch {
    assert.fail(`expected ${expected} in: ${(await locator.allInnerTexts()).join(" | ").slice(0, 1500)}`);
  }
}

/** Fills in the open form, by the fields' labels, and sends it. */
export async function fillIn(page, values, send) {
  const dialog = page.getByRole("dialog");
  for (const [label, value] of Object.entries(values)) {
    const field = dialog.getByLabel(label, { exact: true }).first();
    const fold = field.locator("xpath=ancestor::details[not(@open)]/summary");
    await field.waitFor({ state: "attached" });
    if (await fold.count()) await fold.click();
    if (typeof value === "boolean") await field.setChecked(value);
    else if ((await field.evaluate((element) => element.tagName)) === "SELECT") await field.selectOption(value);
    else await field.fill(String(value));
    await settled(page);
  }
  if (send) await press(dialog, send);
}

export async function drop(page, files) {
  const dataTransfer = await page.evaluateHandle((files) => {
    const transfer = new DataTransfer();
    for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
    return transfer;
  }, files);
  await page.locator(".frame").dispatchEvent("drop", { dataTransfer });
}

export const seek = (page, moment) => page.locator("yarn-playground").evaluate((it, to) => it.seek(to), moment);
export const state = (element) => read(element, "state");
export const scenario = (page) => read(page.locator("yarn-playground"), "scenario");

async function read(element, property) {
  await settled(element.page());
  return element.evaluate((playground, property) => playground[property], property);
}

export async function runUntil(page, what) {
  await press(page, "Run until");
  await press(page, what);
}

/** The log's lines that have these words in them, routine ones included. */
export async function logged(page, words) {
  await page.getByLabel("How much to show").selectOption("Everything");
  await page.getByLabel("Filter the log").fill(words);
  await settled(page);
  return page.locator(".rows");
}

export async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFile(await download.path(), "utf8");
}

/** In bytes, from a server that compresses. */
export const gzippedSize = (downloads) => [...downloads.values()].reduce((sum, body) => sum + gzipSync(body).length, 0);

export function hadoopXml(keys) {
  const property = ([key, value]) => `  <property><name>${key}</name><value>${value}</value></property>`;
  return ["<configuration>", ...Object.entries(keys).map(property), "</configuration>"].join("\n");
}
