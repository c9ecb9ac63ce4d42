import assert from "node:assert/strict";
import { test } from "node:test";
import { FIRST_LOOK, withPage } from "./harness.mjs";
import * as user from "./user.mjs";

const { app, caption, fillIn, inspector, logged, node, press, queue, seek, sees, select } = user;
const NOW = "Do it now, as on a live cluster, where Hadoop may refuse";
const withExample = (example, at, action) => withPage({ path: `#example=${example}&at=${at}` }, action);

test("a constraint gets a verdict from each node, and a new node ends the wait", () =>
  withExample("placement-scheduler", "8s", async (page) => {
    await sees(node(page, "n1"), "worker");
    await select(app(page, "service"));
    await sees(inspector(page).locator("section", { hasText: "could go" }), /n1✕.*worker.*n2✕.*n3✕/);
    await press(page, "Add nodes");
    await fillIn(page, { [NOW]: true }, "Add");
    await seek(page, "14s");
    await sees(app(page, "service"), /4 running$/);
    await press(page, "Submit");
    await fillIn(page, { Constraint: "notin,shelf,worker" }, "Submit");
    await sees(page.locator(".field", { has: page.getByLabel("Constraint", { exact: true }) }), /7.*shelf/);
  }));

test("the placement processor batches, tags, commits and rejects", () =>
  withExample("placement-processor", "30s", async (page) => {
    await sees(
      await logged(page, "hbase placement"),
      /a batch of 1 request.*counts as tagged region.*removes its temporary tags/,
    );
    await sees(await logged(page, "zookeeper placement"), "COULD_NOT_PLACE_ON_NODE");
    await sees(node(page, "n1"), /region.*cache|cache.*region/);
  }));

test("a call passes down the processor chain, and an ignored processor is warned of", () =>
  withExample("processor-chain", "3s", async (page) => {
    await sees(inspector(page), "PlacementConstraintProcessor is ignored here");
    await press(page, /^Master service/);
    await (await logged(page, "passes chain DefaultAMSProcessor")).getByRole("listitem").first().click();
    await sees(inspector(page).locator("[aria-current]"), "DefaultAMSProcessor");
    await press(page, "Back one event");
    await sees(inspector(page).locator("[aria-current]"), /Volume|Disabled/);
  }));

test("a container is resized, and gets a new version", () =>
  withExample("container-updates", "20s", async (page) => {
    await press(page, /container 1\.1\.2,/);
    await sees(inspector(page), /4 GB, 1 vcoreVersion1/);
    await press(page, "Resize…");
    await fillIn(page, { Memory: "3 GB" }, "Ask for it");
    await seek(page, "24s");
    await sees(inspector(page), /3 GB, 1 vcoreVersion2/);
    await select(app(page, "service"));
    await sees(inspector(page), /Resource typesmemory-mb, vcores/);
  }));

test("Capacity maps, refuses and drains, and refuses a refresh that removes a running queue", () =>
  withExample("admission", "13s", async (page) => {
    await sees(app(page, "mapped"), "alice · prod");
    await sees(queue(page, "root.prod"), "DRAINING");
    await select(app(page, "outsider"));
    await sees(inspector(page), "do not let bob submit");
    await select(queue(page, "root.dev.build"));
    await press(page, "Remove…");
    await fillIn(page, { [NOW]: true }, "Remove");
    await sees(caption(page), "only a STOPPED queue can be removed");
  }));

test("the scheduler is switched to Fair, whose queues can be edited; a broken file is refused", () =>
  withPage(FIRST_LOOK, async (page) => {
    await press(page, "Settings");
    await fillIn(page, { Scheduler: "Fair" }, "Apply and run again");
    await select(queue(page, "root.ml"));
    await sees(inspector(page), /Steady share12\.8 GB|Steady share1310\d MB/);
    await press(page, "Edit…");
    await fillIn(page, { Weight: 60 }, "Apply");
    await sees(inspector(page), "Steady share16 GB");
    const broken = '<allocations>\n<queue name="a">\n<weight>heavy</weight></queue></allocations>';
    await user.drop(page, { "fair-scheduler.xml": broken });
    await sees(page.getByRole("alert"), /fair-scheduler\.xml:3.*heavy/);
  }));

test("an application is dragged to a queue, rolled back, and moved by Hadoop 2.6's route", () =>
  withExample("moving", "12s", async (page) => {
    await app(page, "job").dragTo(queue(page, "root.small"));
    await sees(app(page, "job"), "alice · small");
    await select(app(page, "job"));
    await press(page, "Move…");
    await fillIn(page, { "Make the scheduler fail": true }, "Move");
    await press(page, "second");
    await sees(await logged(page, "move"), "root.small is written back");
    await press(page, "Move…");
    await fillIn(page, { "Take Hadoop 2.6’s route": true });
    await sees(page.getByRole("dialog"), "can no longer be replayed");
    await fillIn(page, {}, "Move");
    await press(page, "second");
    await sees(await logged(page, "MOVE"), "as in Hadoop 2.6");
    await sees(app(page, "job"), "alice · large");
  }));

test("a master's clients can be inspected, and its mistake seen", () =>
  withExample("inside-a-master", "14s", async (page) => {
    const asked = () => inspector(page).locator("section", { hasText: "Its ask table" }).getByRole("cell").last();
    await select(app(page, "careless"));
    await sees(asked(), /^4/);
    await sees(inspector(page).locator("section", { hasText: "Its node client" }), /2\.1\.2n\dRUNNING/);
    await seek(page, "22s");
    await sees(await logged(page, "surplus careless"), "has no task for container");
  }));

test("a master is driven by hand", () =>
  withExample("by-hand", "6s", async (page) => {
    await select(app(page, "you"));
    await press(page, "Allocate…");
    await fillIn(page, {}, "Send");
    await sees(inspector(page).locator("section", { hasText: "The last reply" }), /1\.1\.2 on n\d, 1\.1\.3 on n\d/);
    await press(page, "Allocate…");
    await fillIn(page, { Release: "1.1.2" }, "Send");
    await sees(await logged(page, "1.1.2"), "to RELEASED");
  }));

test("a Spark job that is given more room ends sooner", () =>
  withExample("spark", "10m", async (page) => {
    const end = async () => (await user.state(page.locator("yarn-playground"))).apps[0].ended_ms;
    const before = await end();
    await press(page, "Add nodes");
    await fillIn(page, { "How many": 4 }, "Add");
    await seek(page, "10m");
    assert.ok((await end()) < before);
  }));

test("work survives a restart of the ResourceManager", () =>
  withExample("restart", "6s", async (page) => {
    await page.locator(".part.whole").click({ position: { x: 300, y: 8 } });
    await press(page, "Restart it");
    await seek(page, "11s");
    await sees(
      await logged(page, "RECOVER"),
      /epoch 1.*job goes from NEW to ACCEPTED.*1\.1\.2 goes from NEW to RUNNING/,
    );
    await sees(app(page, "job"), "RUNNING");
  }));

test("preemption shows the ideal share, who is chosen and the time left", () =>
  withExample("preemption", "14s", async (page) => {
    await sees(queue(page, "root.batch"), "ideally 30 GB");
    await page.locator(".nodes .chosen").click();
    await sees(inspector(page), /to make room for root\.prod.*Its time is up in: \d+s/);
    await user.runUntil(page, "a container is preempted");
    await sees(caption(page), "is preempted");
  }));

test("a launch fails, and the second attempt runs", () =>
  withPage(FIRST_LOOK, async (page) => {
    await select(app(page, "train"));
    await press(page, "Fail its next launch");
    await seek(page, "12s");
    await sees(inspector(page), /1FAILEDn\d2RUNNING/);
  }));
