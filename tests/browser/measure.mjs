// What the page's benchmarks share.

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
export const element = (page) => page.locator("yarn-playground");

/** Loads a scenario, and returns the milliseconds until the page has run it to its end. */
export function runAhead(page, text) {
  return element(page).evaluate(async (playground, text) => {
    const began = performance.now();
    await playground.load(text);
    const pause = () => new Promise((resolve) => setTimeout(resolve, 10));
    const scrubber = playground.shadowRoot.querySelector(".scrubber");
    const isAhead = () => scrubber.querySelector("button, input[max='0']");
    do await pause();
    while (isAhead());
    return Math.round(performance.now() - began);
  }, text);
}
