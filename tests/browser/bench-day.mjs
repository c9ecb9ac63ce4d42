// The page's half of `./dev bench day`. Its argument is the dist/ of an earlier build.
import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { DIST, FIRST_LOOK, withPage } from "./harness.mjs";
import { median, runAhead } from "./measure.mjs";

const ROUNDS = 3;
const GENERATOR = fileURLToPath(new URL("../bench/day_scenario.py", import.meta.url));

console.log(`The same day in a new tab, until the page has run it to its end; the median of ${ROUNDS}`);
for (const scheduler of ["capacity", "fair"]) {
  const day = execFileSync("python3", ["-B", GENERATOR, scheduler], { encoding: "utf8" });
  const time = (root) => withPage({ ...FIRST_LOOK, root }, (page) => runAhead(page, day));
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) rounds.push([await time(process.argv[2]), await time(DIST)]);
  const [before, now] = [0, 1].map((side) => median(rounds.map((round) => round[side])));
  console.log(`  ${scheduler}: earlier ${before} ms, now ${now} ms, ${(before / now).toFixed(1)} times as fast`);
}
