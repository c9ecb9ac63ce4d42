// `./dev screenshot`: the page as it first loads, into the folder given.
import { join } from "node:path";
import { withPage } from "./harness.mjs";

const VIEWPORTS = { wide: { width: 1440, height: 900 }, narrow: { width: 390, height: 844 } };

for (const [name, viewport] of Object.entries(VIEWPORTS)) {
  for (const colorScheme of ["light", "dark"]) {
    const path = join(process.argv[2], `${name}-${colorScheme}.png`);
    await withPage({ viewport, colorScheme }, (page) => page.screenshot({ path }));
    console.log(path);
  }
}
