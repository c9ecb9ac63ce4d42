import { join } from "node:path";
import { before, test } from "node:test";
import { withPage } from "../browser/harness.mjs";
import { SCENARIO, assertFigureLeadsTo, assertFigureSteps, newSite } from "./site.mjs";

const site = newSite("MkDocs");
const withGuide = (name, action) => withPage({ root: join(site.folder, "site"), path: `guide/${name}/` }, action);

before(() => {
  site.run("mkdocs", "new", ".");
  site.copyPlayground();
  site.add(site.configFile, `${site.setUp}\n`);
  // The theme would fetch its highlighter from another origin.
  site.add(site.configFile, "theme: { name: mkdocs, highlightjs: false }\n");
  site.add("docs/guide/demo.toml", SCENARIO);
  site.add("docs/guide/file.md", '# File\n\n<yarn-playground src="../demo.toml"></yarn-playground>\n');
  site.add("docs/guide/inline.md", `# Inline\n\n<yarn-playground>\n${SCENARIO}</yarn-playground>\n`);
  site.run("mkdocs", "build", "--strict");
});

test("MkDocs: a figure shows a scenario's file, and steps", () => withGuide("file", assertFigureSteps));

test("MkDocs: a figure shows an inline scenario, and steps", () => withGuide("inline", assertFigureSteps));

test("MkDocs: a figure leads to the full playground", () =>
  withGuide("file", (page) => assertFigureLeadsTo(page, "../../playground/")));
