// Opens the built site (dist/) in Chromium. Run through `./dev`, which builds the site and sets CHROMIUM.
import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const DIST = fileURLToPath(new URL("../../dist/", import.meta.url));
// Not the root, so that an absolute URL in the site fails the tests.
export const SITE_PATH = "/some/sub/path/";
export const ACTION_TIMEOUT_MS = 15_000;
const CONTENT_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};
const CHROMIUM_FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

/** Options for a page that shows every panel, with four nodes and three applications. */
export const FIRST_LOOK = { path: "#example=first-look" };

export async function serve(root, files, headers, downloads) {
  const server = createServer(async (request, response) => {
    const { pathname } = new URL(request.url, "http://localhost");
    const name = pathname.slice(SITE_PATH.length).replace(/(^|\/)$/, "$1index.html");
    const file = join(root, name);
    const body = pathname.startsWith(SITE_PATH) ? await (files[name] ?? readFile(file).catch(() => null)) : null;
    if (body !== null) downloads.set(name, body);
    const type = CONTENT_TYPES[extname(file)] ?? "text/plain";
    if (body === null) response.writeHead(404).end();
    else response.writeHead(200, { "content-type": type, ...headers }).end(body);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server;
}

/** Serves the site from an origin of its own, which lets any page read it, while `action` runs with its address. */
export async function withOtherSite(action) {
  const server = await serve(DIST, {}, { "access-control-allow-origin": "*" }, new Map());
  try {
    return await action(new URL(`http://127.0.0.1:${server.address().port}${SITE_PATH}`));
  } finally {
    server.close();
  }
}

/** Returns a list that grows with everything a page must never do. Requests to other origins are not sent. */
async function watchForProblems(context, origins, expectedErrors) {
  const problems = [];
  context.on("console", (message) => {
    if (expectedErrors?.test(message.text())) return;
    if (message.type() === "error") problems.push(`console error: ${message.text()} (${message.location().url})`);
  });
  context.on("weberror", (webError) => problems.push(`page error: ${webError.error().stack || webError.error()}`));
  await context.route(
    (url) => !origins.includes(url.origin),
    (route) => {
      problems.push(`request to another origin: ${route.request().url()}`);
      return route.abort();
    },
  );
  return problems;
}

/** Waits until an element has opened, or refused, what it was given. */
export function whenReady(element) {
  return element.evaluate(async (playground) => {
    await customElements.whenDefined("yarn-playground");
    await playground.ready?.catch(() => {});
  });
}

/**
 * Runs `action` on a freshly loaded page; fails on console errors, page errors and requests to another origin.
 *
 * @template T
 * @param {{viewport?: {width: number, height: number}, colorScheme?: "light" | "dark", path?: string,
 *   root?: string, files?: Record<string, string | Buffer | Promise<Buffer>>, headers?: Record<string, string>,
 *   otherOrigin?: string, expectedErrors?: RegExp}} options
 *   `path` is relative to the site, such as "#example=fifo"; `files` are served besides those under `root`, and
 *   everything with `headers`. The page may also load from `otherOrigin`, and log `expectedErrors`.
 * @param {(page: import("playwright-core").Page, downloads: Map<string, string | Buffer>) => Promise<T>} action
 *   `downloads` grows with the files that have been served.
 * @returns {Promise<T>}
 */
export async function withPage(
  {
    viewport = { width: 1440, height: 900 },
    colorScheme = "light",
    path = "",
    root = DIST,
    files = {},
    headers = {},
    otherOrigin,
    expectedErrors,
  },
  action,
) {
  assert.ok(process.env.CHROMIUM, "CHROMIUM is not set; run this through ./dev");
  const downloads = new Map();
  const server = await serve(root, files, headers, downloads);
  const origin = `http://127.0.0.1:${server.address().port}`;
  let browser;
  try {
    browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: CHROMIUM_FLAGS });
    const context = await browser.newContext({ viewport, colorScheme });
    context.setDefaultTimeout(ACTION_TIMEOUT_MS);
    const problems = await watchForProblems(context, [origin, otherOrigin], expectedErrors);
    const page = await context.newPage();
    let result;
    try {
      await page.goto(origin + SITE_PATH + path, { waitUntil: "load" });
      await Promise.all((await page.locator("yarn-playground").all()).map(whenReady));
      result = await action(page, downloads);
      // A round trip, so that errors from the last action have arrived.
      await page.evaluate(() => new Promise((resolve) => setTimeout(resolve)));
    } catch (cause) {
      // A panic usually shows as a timeout, so name the panic first.
      throw problems.length > 0 ? new Error(problems.join("\n"), { cause }) : cause;
    }
    if (problems.length > 0) throw new Error(problems.join("\n"));
    return result;
  } finally {
    await browser?.close();
    server.close();
  }
}
