// Drives an ordinary Firefox over WebDriver BiDi; Playwright needs a patched one. Selectors are CSS, and apply inside
// the page's first element.
import assert from "node:assert/strict";
import puppeteer from "puppeteer-core";
import { ACTION_TIMEOUT_MS, DIST, SITE_PATH, serve } from "../browser/harness.mjs";

/** Returns a list that grows with everything a page, or its workers, must never do. */
function watchForProblems(page, origins) {
  const problems = [];
  page.on("console", (message) => message.type() === "error" && problems.push(`console error: ${message.text()}`));
  page.on("pageerror", (error) => problems.push(`page error: ${error.stack || error}`));
  // Firefox does not report these two as console errors.
  page.on("response", (it) => it.status() >= 400 && problems.push(`status ${it.status()}: ${it.url()}`));
  page.on("request", (request) => {
    const { protocol, origin } = new URL(request.url());
    if (protocol !== "data:" && !origins.includes(origin)) problems.push(`request to another origin: ${request.url()}`);
  });
  return problems;
}

/** Like `withPage` in the harness, but `action` gets a page of Puppeteer's. */
export async function withFirefox({ path = "", root = DIST, files = {}, otherOrigin }, action) {
  assert.ok(process.env.FIREFOX, "FIREFOX is not set; run this through ./dev");
  const server = await serve(root, files, {}, new Map());
  const origin = `http://127.0.0.1:${server.address().port}`;
  let browser;
  try {
    browser = await puppeteer.launch({
      browser: "firefox",
      executablePath: process.env.FIREFOX,
      defaultViewport: { width: 1440, height: 900 },
      // Keeps Firefox's own services off the network.
      extraPrefsFirefox: { "network.dns.disabled": true },
    });
    const page = await browser.newPage();
    page.setDefaultTimeout(ACTION_TIMEOUT_MS);
    const problems = watchForProblems(page, [origin, otherOrigin]);
    try {
      await page.goto(origin + SITE_PATH + path);
      await action(page);
      // A round trip, so that errors from the last action have arrived.
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    } catch (cause) {
      throw problems.length > 0 ? new Error(problems.join("\n"), { cause }) : cause;
    }
    if (problems.length > 0) throw new Error(problems.join("\n"));
  } finally {
    await browser?.close();
    server.close();
  }
}

/** Waits for a visible match whose text fits `pattern`, and otherwise fails with the texts that are there. */
export async function sees(page, selector, pattern) {
  const find = (selector, source) =>
    [...(document.querySelector("yarn-playground")?.shadowRoot?.querySelectorAll(selector) ?? [])].find(
      (it) => it.checkVisibility() && new RegExp(source, "s").test(it.textContent.trim()),
    );
  try {
    return await page.waitForFunction(find, { polling: 50 }, selector, pattern.source);
  } catch (cause) {
    const texts = await page.$$eval(`yarn-playground >>>> ${selector}`, (all) => all.map((it) => it.textContent));
    throw new Error(`expected ${pattern} in ${selector}: ${texts.join(" | ").slice(0, 1500)}`, { cause });
  }
}

const settled = (page) => sees(page, ".frame:not([aria-busy])", /^/);

export async function click(page, selector, pattern) {
  await (await sees(page, selector, pattern)).asLocator().click();
  await settled(page);
}

export const press = (page, name, within = "") => click(page, `${within} button`, new RegExp(`^${name}$`));

/** Types into the open form, by the fields' labels, and sends it. */
export async function fillIn(page, values, send) {
  for (const [name, value] of Object.entries(values)) {
    const label = await sees(page, "dialog label", new RegExp(`^${name}$`));
    const field = await label.getProperty("control");
    await field.click({ count: 3 });
    await page.keyboard.type(value);
    await settled(page);
  }
  await press(page, send, "dialog");
}
