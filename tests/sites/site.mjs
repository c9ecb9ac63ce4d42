// Makes a documentation site by the manual's own words, so that the two cannot drift apart.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { appendFileSync, cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { DIST } from "../browser/harness.mjs";
import { app, caption, press, sees } from "../browser/user.mjs";

const MANUAL = readFileSync(new URL("../../docs/embedding.md", import.meta.url), "utf8");
const BUILD_TIMEOUT_MS = 600_000;

export const SCENARIO = 'version = 1\nnodes = [{ count = 2 }]\napps = [{ name = "demo" }]\n';

/** The tool's row of the table "Documentation tools". */
function stepsFor(tool) {
  const row = MANUAL.match(new RegExp(`^\\| ${tool} \\| \`(.+?)\` \\| In \`(.+?)\`: \`(.+?)\``, "m"));
  assert.ok(row, `docs/embedding.md has no row "| ${tool} | \`FOLDER\` | In \`FILE\`: \`SET-UP\`"`);
  const [, copyTo, configFile, setUp] = row;
  return { copyTo, configFile, setUp };
}

/** An empty temporary folder, and the manual's steps for the tool. `add` makes files, or appends to them. */
export function newSite(tool) {
  const folder = mkdtempSync(join(tmpdir(), "yarn-playground-"));
  after(() => rmSync(folder, { recursive: true }));
  const { copyTo, configFile, setUp } = stepsFor(tool);
  return {
    folder,
    configFile,
    setUp,
    copyPlayground: () => cpSync(DIST, join(folder, copyTo), { recursive: true }),
    add(name, text) {
      mkdirSync(dirname(join(folder, name)), { recursive: true });
      appendFileSync(join(folder, name), text);
    },
    run(command, ...options) {
      const result = spawnSync(command, options, { cwd: folder, encoding: "utf8", timeout: BUILD_TIMEOUT_MS });
      assert.equal(result.status, 0, `${command}: ${result.error ?? ""}\n${result.stdout}\n${result.stderr}`);
    },
  };
}

/** For a page whose one figure has {@link SCENARIO}. */
export async function assertFigureSteps(page) {
  const figure = page.locator("yarn-playground");
  await sees(figure.locator("[data-node]"), "n2");
  await press(figure, "event");
  await sees(caption(figure), "user submits demo");
  await press(figure, "second");
  await sees(figure.locator(".clock"), "00:01.000");
}

/** `home` is the playground's folder, relative to the page. */
export async function assertFigureLeadsTo(page, home) {
  await press(page, "second");
  await sees(page.locator(".clock"), "00:01.000");
  const link = page.getByRole("link", { name: "Open in the full playground" });
  assert.equal(await link.count(), 1, "the figure has no link to the full playground");
  const [full] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
  await sees(app(full, "demo"), "demo");
  await sees(full.locator("yarn-playground[full] .clock"), "00:01.000");
  assert.equal(full.url().split("#")[0], new URL(home, page.url()).href);
}
