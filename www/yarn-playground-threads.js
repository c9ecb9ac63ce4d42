// Runs the controllers off the page's thread. All of a page's elements share one worker, which starts a pool of further
// workers for reruns. Where a site's policy forbids workers, the same code runs on the page's thread.
//
// This file is both a module of the page and the script of each worker. It imports nothing by name, because bundlers
// copy it as it is.

/** @import { JobNews, JobOrder, Request, Setup, Update } from "./yarn-playground-types.js" */
/** @typedef {typeof import("./yarn-playground-page.js")} Bindings */
/** @typedef {{ bindingsUrl: string, module: WebAssembly.Module }} Engine */
/** @typedef {{ bindings: Bindings, panic?: string }} Instance */
/** @typedef {{ engine: Engine, port: MessagePort } & ({ setup: Setup } | { task: unknown })} Assignment */
/** @typedef {{ assign: (assignment: Assignment) => void, isWorker: boolean }} Thread */
/** @typedef {{ update: Update } | { failure: string }} ControllerMessage */

const MAX_POOL_SIZE = 8;
/** @type {JobNews} */
const NO_RESULT = { is_done: true, progress: 1, result: null };

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

// Instances

let instanceCount = 0;
/** A browser never frees a module, so an instance that has ended in order is used again. @type {Instance[]} */
const spareInstances = [];

/**
 * Each user gets an instance with a memory of its own, so that a panic or a trap in one leaves the others alone.
 *
 * @param {Engine} engine
 * @returns {Promise<Instance>}
 */
export async function takeInstance({ bindingsUrl, module }) {
  const spare = spareInstances.pop();
  if (spare) return spare;
  // A fragment makes the browser evaluate the module afresh, without another URL to download.
  /** @type {Instance} */
  const instance = {
    bindings: await import(/* @vite-ignore */ /* webpackIgnore: true */ `${bindingsUrl}#${++instanceCount}`),
  };
  await instance.bindings.default({ module_or_path: module });
  instance.bindings.onPanic((message) => (instance.panic = message));
  return instance;
}

/** @param {Instance} instance */
export const returnInstance = (instance) => spareInstances.push(instance);

// Threads

/** Once workers have failed to start, no more are tried. */
let areWorkersAllowed = true;

/** @returns {Promise<Thread>} */
export async function startThread() {
  try {
    if (areWorkersAllowed) {
      const worker = await startWorker();
      return { assign: (assignment) => worker.postMessage(assignment, [assignment.port]), isWorker: true };
    }
  } catch {
    areWorkersAllowed = false;
  }
  return { assign: carryOut, isWorker: false };
}

/** @returns {Promise<Worker>} */
function startWorker() {
  // A worker's script must be of the page's own origin, but it may import from another.
  const script = import.meta.url;
  const importer = () => new Blob([`import ${JSON.stringify(script)}`], { type: "text/javascript" });
  const url = new URL(script).origin === location.origin ? script : URL.createObjectURL(importer());
  return new Promise((resolve, reject) => {
    const worker = new Worker(url, { type: "module", name: "yarn-playground" });
    worker.onmessage = () => resolve(worker);
    worker.onerror = reject;
  });
}

/** @param {Assignment} assignment */
function carryOut(assignment) {
  const { engine, port } = assignment;
  if ("setup" in assignment) runController(engine, assignment.setup, port);
  else runJob(engine, assignment.task, port);
}

/** Lets messages in meanwhile. Browsers stretch a timer of no length to 4 ms, but they do not hold up a message. */
function sleep(/** @type {number} */ milliseconds) {
  return new Promise((resolve) => {
    if (milliseconds > 0) return setTimeout(resolve, milliseconds);
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

// Controllers

/**
 * Starts a controller on `thread`. The port takes each {@link Request}, and "close" at the end; it gives each
 * {@link ControllerMessage}.
 *
 * @param {Thread} thread
 * @param {Engine} engine
 * @param {Omit<Setup, "threads">} setup
 */
export function connect(thread, engine, setup) {
  const { port1, port2 } = new MessageChannel();
  const threads = thread.isWorker ? Math.min(navigator.hardwareConcurrency || 1, MAX_POOL_SIZE) : 1;
  thread.assign({ engine, setup: { ...setup, threads }, port: port2 });
  return port1;
}

/** @param {Engine} engine @param {Setup} setup @param {MessagePort} port */
async function runController(engine, setup, port) {
  /** @type {(Request | "close")[]} */
  const requests = [];
  let wake = () => {};
  /** @param {Request | "close"} request */
  const receive = (request) => {
    requests.push(request);
    wake();
  };
  port.onmessage = ({ data }) => receive(data);
  const jobs = new Jobs(engine, setup.threads, receive);
  let instance;
  try {
    instance = await takeInstance(engine);
    const controller = new instance.bindings.Controller(setup);
    while (!requests.includes("close")) {
      let isWorkDue = false;
      while (!isWorkDue && requests.length > 0)
        isWorkDue = controller.handle(/** @type {Request} */ (requests.shift()));
      const { update, jobs: orders, rest } = controller.work();
      if (update) port.postMessage({ update });
      for (const order of orders) jobs.carryOut(order);
      const woken = new Promise((resolve) => (wake = () => resolve(null)));
      if (rest !== 0 && requests.length === 0) await Promise.race(rest === null ? [woken] : [woken, sleep(rest)]);
      await sleep(0);
    }
    controller.free();
    returnInstance(instance);
  } catch (error) {
    port.postMessage({ failure: instance?.panic ?? messageOf(error) });
  }
  jobs.cancelAll();
  port.close();
}

// The pool

/** @type {Thread[]} */
const idleThreads = [];
/** @type {((thread: Thread) => void)[]} */
const waitingForThread = [];
let poolSize = 0;

/** @param {number} mostThreads @returns {Promise<Thread>} */
async function takeThread(mostThreads) {
  const idle = idleThreads.pop();
  if (idle) return idle;
  if (poolSize >= mostThreads) return new Promise((resolve) => waitingForThread.push(resolve));
  poolSize++;
  return startThread();
}

/** @param {Thread} thread */
function returnThread(thread) {
  const next = waitingForThread.shift();
  if (next) next(thread);
  else idleThreads.push(thread);
}

/** One controller's jobs. */
class Jobs {
  /** @type {Map<number, MessagePort>} */
  #ports = new Map();

  /** @param {Engine} engine @param {number} threads @param {(request: Request) => void} report */
  constructor(engine, threads, report) {
    this.engine = engine;
    this.threads = threads;
    this.report = report;
  }

  /** @param {JobOrder} order */
  carryOut(order) {
    if ("Start" in order) this.#start(order.Start.id, order.Start.task);
    else this.#ports.get(order.Cancel.id)?.postMessage("cancel");
  }

  cancelAll() {
    for (const port of this.#ports.values()) port.postMessage("cancel");
  }

  /** @param {number} id @param {unknown} task */
  async #start(id, task) {
    const { port1, port2 } = new MessageChannel();
    this.#ports.set(id, port1);
    const thread = await takeThread(this.threads);
    port1.onmessage = (/** @type {MessageEvent<JobNews>} */ { data: news }) => {
      this.report({ Job: { id, news } });
      if (!news.is_done) return;
      port1.close();
      this.#ports.delete(id);
      returnThread(thread);
    };
    thread.assign({ engine: this.engine, task, port: port2 });
  }
}

/** The port gives {@link JobNews} until the job is done, and takes "cancel". */
async function runJob(/** @type {Engine} */ engine, /** @type {unknown} */ task, /** @type {MessagePort} */ port) {
  let isCancelled = false;
  port.onmessage = () => (isCancelled = true);
  try {
    const instance = await takeInstance(engine);
    const job = new instance.bindings.Job(task);
    let news = job.work();
    while (!news.is_done && !isCancelled) {
      port.postMessage(news);
      await sleep(0);
      news = job.work();
    }
    job.free();
    returnInstance(instance);
    port.postMessage(news.is_done ? news : NO_RESULT);
  } catch (error) {
    console.error(error);
    port.postMessage(NO_RESULT);
  }
}

if ("DedicatedWorkerGlobalScope" in globalThis) {
  addEventListener("message", ({ data }) => carryOut(data));
  postMessage("started");
}
