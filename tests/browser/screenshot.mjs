// `./dev screenshot`: the first screen, while a container is on its way, into the folder given.
import { join } from "node:path";
import { withPage } from "./harness.mjs";

const MOMENT = "#example=small-cluster&view=cluster&at=22400ms";
const VIEWPORTS = { wide: { width: 1366, height: 657 }, narrow: { width: 390, height: 844 } };

for (const [name, viewport] of Object.entries(VIEWPORTS)) {
  for (const colorScheme of ["light", "dark"]) {
    const path = join(process.argv[2], `${name}-${colorScheme}.png`);
    await withPage({ viewport, colorScheme, path: MOMENT }, (page) =>
      page.screenshot({ path, animations: "disabled" }),
    );
    console.log(path);
  }
}
