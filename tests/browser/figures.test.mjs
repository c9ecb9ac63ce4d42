import assert from "node:assert/strict";
import { test } from "node:test";
import { DIST, SITE_PATH, serve, whenReady, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { press, sees, state } = user;
const HEAD = '<!doctype html><meta charset="utf-8"><title>Docs</title><link rel="icon" href="data:,">';
const SCRIPT = '<script type="module" src="yarn-playground.js"></script>';
const INLINE = 'version = 1\nnodes = [{ count = 3 }]\napps = [{ name = "inline", stages = [{ duration = "1h" }] }]';

const figure = (attributes) => `<yarn-playground ${attributes}></yarn-playground>`;
const figures = (page) => page.locator("yarn-playground").all();
const withDocument = (body, action, script = SCRIPT) =>
  withPage({ path: "docs.html", files: { "docs.html": HEAD + script + body } }, action);

test("a state machine, queue bars with a slider, and a sequence each fit 700 by 350 pixels", () =>
  withDocument(
    `<div style="width: 700px">
      ${figure('example="first-look" views="machines" controls="none" select="app:train" at="50s"')}
      ${figure('src="manual/figures/guarantees.toml" views="queues" controls="knobs" at="1m"')}
      ${figure('example="first-look" views="sequence" controls="none" select="app:train" until="ACCEPTED"')}
    </div>`,
    async (page) => {
      const [machine, queues, sequence] = await figures(page);
      await sees(machine.locator(".state.present"), "FINISHED");
      await sees(sequence.locator(".exchange").first(), "submitApplication");
      await sees(sequence.locator(".exchange").last(), "→ ACCEPTED");
      await queues.getByRole("slider").press("End");
      await sees(user.queue(queues, "root.sales"), "36 of 36 GB");
      for (const each of [machine, queues, sequence]) {
        const { width, height } = await each.boundingBox();
        assert.ok(width === 700 && height <= 350, `${width} by ${height}`);
        const isCut = (part) => part.scrollHeight > part.clientHeight + 1 || part.scrollWidth > part.clientWidth + 1;
        assert.equal(await each.locator(".picture, .queues").evaluate(isCut), false);
        assert.equal(await each.locator(".top, .transport, .inspector").count(), 0);
      }
    },
  ));

test("a state machine is stepped to its end and back, and fits a phone", () =>
  withDocument(
    figure('example="fifo" views="machines" controls="step" select="app:first" style="width: 374px"'),
    async (page) => {
      while (await user.button(page, "Step").isEnabled()) await press(page, "Step");
      await sees(page.locator(".state.present"), "FINISHED");
      for (let presses = 0; presses < 2; presses++) await press(page, "Back one step");
      await sees(page.locator(".state.present"), "FINISHING");
      assert.ok((await page.locator(".diagram").boundingBox()).width <= 374);
    },
  ));

test("a figure has a width in a flex row, a table's cell and a figure that shrinks to fit", () => {
  const one = figure('example="fifo" views="nodes"');
  return withDocument(
    `<div style="display: flex">${one}<p>beside</p></div><table><tr><td>${one}</table>
     <figure style="display: table">${one}</figure>`,
    async (page) => {
      for (const each of await figures(page)) assert.ok((await each.boundingBox()).width >= 600);
    },
  );
});

test("a mistake in an attribute is shown alone, and attributes can be mended and removed", () =>
  withDocument(
    figure('example="nothing"') +
      figure('example="fifo" select="app:nobody"') +
      figure('example="fifo" views="apps\n  nodes" select="app:first"') +
      figure('lesson="start-up"'),
    async (page) => {
      const [wrong, nobody, selected, lesson] = await figures(page);
      await sees(wrong.locator(".notice li"), "nothing");
      assert.ok((await wrong.locator(".notice li").isVisible()) && !(await wrong.locator(".nodes").count()));
      await sees(nobody.locator(".notice"), "app:nobody");
      await wrong.evaluate((it) => it.setAttribute("example", "fifo"));
      await wrong.locator(".nodes").waitFor();
      await user.inspector(selected).waitFor();
      await selected.evaluate((it) => it.removeAttribute("select"));
      await user.inspector(selected).waitFor({ state: "detached" });
      await lesson.evaluate((it) => it.removeAttribute("lesson"));
      await lesson.locator(".lesson").waitFor({ state: "detached" });
    },
  ));

test("calls are carried out in order, set() keeps the moment, and every refusal is an Error", () =>
  withDocument(figure(""), async (page) => {
    const outcome = await page.locator("yarn-playground").evaluate(async (playground, text) => {
      let heard;
      playground.addEventListener("yarn-state", () => (heard = playground.state.nodes.length));
      playground.load(text);
      await playground.seek("9s");
      await playground.set("nodes.count", 5);
      const { state } = playground;
      const calls = [
        ["seek", "soon"],
        ["step", "far"],
        ["select", "app:nobody"],
        ["set", "nodes.cuont", 1],
      ];
      const refusals = calls.map(([method, ...given]) => playground[method](...given).catch((error) => error));
      await Promise.all(refusals);
      const last = playground.seek("50m").catch((error) => error);
      playground.remove();
      await last;
      refusals.push(playground.seek("1s").catch((error) => error));
      return { state, heard, errors: (await Promise.all(refusals)).map((error) => error instanceof Error) };
    }, INLINE);
    const { state, heard, errors } = outcome;
    assert.deepEqual([state.time_ms, state.apps[0].name, state.nodes.length, heard], [9000, "inline", 5, 5]);
    assert.equal(state.queues.at(-1).used_mb, 2048);
    assert.deepEqual(errors, [true, true, true, true, true]);
  }));

test("a figure takes its site's colours, follows its switch, and keeps to its range of time", () =>
  withDocument(
    `<style>yarn-playground { --yarn-accent: rgb(1, 2, 3) } ::part(caption) { font-style: italic }</style>
     ${figure('example="fifo" views="nodes" controls="play time" from="5s" to="9s" theme="site"')}`,
    async (page) => {
      const [one] = await figures(page);
      const style = (selector, name) => one.locator(selector).evaluate((it, name) => getComputedStyle(it)[name], name);
      assert.equal(await style(".play", "backgroundColor"), "rgb(1, 2, 3)");
      assert.equal(await style(".caption", "fontStyle"), "italic");
      const light = await style(".frame", "backgroundColor");
      await page.evaluate(() => (document.documentElement.dataset.theme = "dark"));
      await one.evaluate((it) => it.pause());
      assert.notEqual(await style(".frame", "backgroundColor"), light);
      assert.equal((await state(one)).time_ms, 5000);
      await one.getByRole("slider").press("End");
      await sees(one.locator(".clock"), "00:09.000");
    },
  ));

test("a script's address may have a query", () =>
  withDocument(
    figure('example="fifo"'),
    async (page) => assert.ok((await page.getByRole("link").getAttribute("href")).includes(`${SITE_PATH}#`)),
    SCRIPT.replace(".js", ".js?v=1234"),
  ));

test("from an origin without CORS headers, the loader says so and hides the scenario", async (t) => {
  const server = await serve(DIST, {}, {}, new Map());
  t.after(() => server.close());
  const otherOrigin = `http://127.0.0.1:${server.address().port}`;
  const loader = `<script src="${otherOrigin}${SITE_PATH}yarn-playground-loader.js"></script>`;
  const files = { "docs.html": `${HEAD}${loader}<yarn-playground>${INLINE}</yarn-playground>` };
  await withPage({ path: "docs.html", files, otherOrigin, expectedErrors: /CORS policy|ERR_FAILED/ }, async (page) => {
    await sees(page.getByRole("alert"), "Access-Control-Allow-Origin");
    assert.doesNotMatch(await page.locator("body").innerText(), /version = 1/);
  });
});

test("Share builds a bare figure that is what its preview showed", async () => {
  const snippet = await withPage({ path: "#example=three-teams&view=outcome&at=20s" }, async (page) => {
    await press(page, "Share");
    await user.fillIn(page, { Picture: "None", Controls: "Guarantees to drag" });
    await sees(page.frameLocator(".preview").locator(".bare .queues"), "48 of 56 GB");
    const text = await page.getByRole("group", { name: /As an element/ }).innerText();
    return text.replaceAll(page.url().split("#")[0], "./");
  });
  await withDocument(snippet, (page) => sees(page.locator(".bare .queues"), "48 of 56 GB"), "");
});

test("each of the essay's figures answers to its one control", () =>
  withPage({ path: "manual/sharing-a-cluster.html" }, async (page) => {
    const all = await figures(page);
    assert.ok(all.length >= 10);
    for (const each of all) {
      await whenReady(each);
      const [control, picture] = [
        each.locator(":is(.knobs, .controls) :is(input, select, button)"),
        each.locator(".figure"),
      ];
      const drawn = () =>
        picture
          .locator(":scope > :not(.knobs, .controls)")
          .evaluateAll((parts) => parts.map((it) => it.innerHTML).join());
      await each.scrollIntoViewIfNeeded();
      await user.settled(page);
      const before = await drawn();
      const kind = await control.evaluate((it) =>
        it.type === "range" && it.value === it.max ? "at its end" : it.type,
      );
      await control.press({ checkbox: "Space", button: "Enter", "at its end": "Home" }[kind] ?? "End");
      await user.settled(page);
      assert.notEqual(await drawn(), before, await each.getAttribute("src"));
      assert.equal(await each.locator(".error").count(), 0);
    }
  }));
