import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { fileURLToPath } from "node:url";
import { SITE_PATH, withPage } from "../browser/harness.mjs";
import { sees } from "../browser/user.mjs";
import { SCENARIO, assertFigureLeadsTo, assertFigureSteps, newSite } from "./site.mjs";

const PACKAGES = fileURLToPath(new URL("node_modules", import.meta.url));
const FIGURES = {
  file: `src="${SITE_PATH}demo.toml"`,
  themed: 'example="fifo" theme="site"',
  lesson: 'lesson="heartbeat" step="2"',
  states: 'example="fifo" view="machines" machine="attempt" state="LAUNCHED"',
};

const site = newSite("Docusaurus");

before(() => {
  site.copyPlayground();
  // "With your baseUrl in front", says the manual.
  const setUp = site.setUp.replace('"/', `"${SITE_PATH}`);
  site.add(
    site.configFile,
    `export default {
      title: "Docs",
      url: "https://docs.example",
      baseUrl: "${SITE_PATH}",
      favicon: "playground/icon.svg",
      presets: [["classic", { docs: { routeBasePath: "/" }, blog: false }]],
      themeConfig: { navbar: { title: "Docs" } },
      ${setUp},
    };`,
  );
  site.add("package.json", "{}");
  symlinkSync(PACKAGES, join(site.folder, "node_modules"));
  site.add("static/demo.toml", SCENARIO);
  const links = Object.keys(FIGURES).map((name) => `- [To ${name}](guide/${name}.md)\n`);
  site.add("docs/index.md", `# Start\n\n${links.join("")}`);
  for (const [name, attributes] of Object.entries(FIGURES)) {
    site.add(`docs/guide/${name}.md`, `# ${name}\n\n<yarn-playground ${attributes}></yarn-playground>\n`);
  }
  // Webpack's cache would outlive the site, in the linked folder.
  process.env.DOCUSAURUS_NO_PERSISTENT_CACHE = "true";
  site.run(join(PACKAGES, ".bin/docusaurus"), "build");
});

const withHydrated = (path, action) =>
  withPage({ root: join(site.folder, "build"), path }, async (page) => {
    await page.locator("html[data-has-hydrated=true]").waitFor();
    await action(page);
  });

const loaded = (name, action) => withHydrated(`guide/${name}/`, action);

/** Here React makes the element, where otherwise the browser's parser does. */
const navigatedTo = (name, action) =>
  withHydrated("", async (page) => {
    await page.evaluate(() => (window.isSameDocument = true));
    await page.getByRole("link", { name: `To ${name}` }).click();
    await action(page);
    assert.ok(await page.evaluate(() => window.isSameDocument), "the link loaded a new document");
  });

for (const [how, withGuide] of Object.entries({ "on loading": loaded, "after navigation": navigatedTo })) {
  test(`Docusaurus, ${how}: a figure shows a scenario's file, and steps`, () => withGuide("file", assertFigureSteps));

  test(`Docusaurus, ${how}: a figure leads to the full playground`, () =>
    withGuide("file", (page) => assertFigureLeadsTo(page, `${SITE_PATH}playground/`)));

  // React sets a property instead of an attribute if the element has one of that name, as it has for these two.
  test(`Docusaurus, ${how}: a lesson opens at its \`step\``, () =>
    withGuide("lesson", (page) => sees(page.getByRole("group", { name: "Lesson", exact: true }), /2 of \d/)));

  test(`Docusaurus, ${how}: a state machine opens at its \`state\``, () =>
    withGuide("states", (page) => sees(page.locator(".state.chosen"), "LAUNCHED")));
}

test("Docusaurus: a figure starts afresh when the reader leaves its page and comes back", () =>
  navigatedTo("file", async (page) => {
    await assertFigureSteps(page);
    await page.goBack();
    await page.locator("yarn-playground").waitFor({ state: "detached" });
    await page.goForward();
    await assertFigureSteps(page);
  }));

test('Docusaurus: theme="site" follows the site\'s switch', () =>
  loaded("themed", async (page) => {
    const toggle = page.getByRole("button", { name: /Switch between dark and light mode/ });
    for (const theme of ["dark", "light"]) {
      await toggle.click();
      await page.locator(`html[data-theme=${theme}]`).waitFor();
      await page.locator(`yarn-playground .frame[data-theme=${theme}]`).waitFor();
    }
  }));
