import { join } from "node:path";
import { before, test } from "node:test";
import { withPage } from "../browser/harness.mjs";
import { SCENARIO, assertFigureLeadsTo, assertFigureSteps, newSite } from "./site.mjs";

const site = newSite("Sphinx");
const withGuide = (name, action) => withPage({ root: join(site.folder, "_build"), path: `guide/${name}.html` }, action);
const pageWith = (html) => `:orphan:\n\nFigure\n======\n\n.. raw:: html\n\n${html.replace(/^/gm, "   ")}\n`;

before(() => {
  site.run("sphinx-quickstart", "--quiet", "--project=Docs", "--author=Author", ".");
  site.copyPlayground();
  site.add(site.configFile, `\n${site.setUp}\n`);
  // Without an icon the browser asks for one outside the site, and logs an error.
  site.add(site.configFile, 'html_favicon = "_static/playground/icon.svg"\n');
  site.add("_static/demo.toml", SCENARIO);
  site.add("guide/file.rst", pageWith('<yarn-playground src="../_static/demo.toml"></yarn-playground>'));
  site.add("guide/inline.rst", pageWith(`<yarn-playground>\n${SCENARIO}</yarn-playground>`));
  site.run("sphinx-build", "--fail-on-warning", ".", "_build");
});

test("Sphinx: a figure shows a scenario's file, and steps", () => withGuide("file", assertFigureSteps));

test("Sphinx: a figure shows an inline scenario, and steps", () => withGuide("inline", assertFigureSteps));

test("Sphinx: a figure leads to the full playground, though the script's address has a query", () =>
  withGuide("file", (page) => assertFigureLeadsTo(page, "../_static/playground/")));
