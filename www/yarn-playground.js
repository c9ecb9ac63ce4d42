// The <yarn-playground> element; element.d.ts describes it. Each one runs its own instance of the engine, so
// that one failing leaves the others alone; the download and its compilation are shared.

/** @typedef {typeof import("./yarn-playground-page.js")} Engine */
/** @typedef {import("./yarn-playground-page.js").Mounted} Mounted */

/** The attributes that mean what they mean in a link. */
const SETTINGS = [
  "example",
  "lesson",
  "step",
  "at",
  "shown",
  "select",
  "view",
  "views",
  "theme",
  "autoplay",
  "readonly",
];
const DEFAULT_VIEWS = "flow nodes";

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
let instances = 0;

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {URL} url */
async function download(url) {
  const response = await fetch(url).catch((error) => Promise.reject(new Error(`${url}: ${error.message}`)));
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response;
}

async function compile() {
  const response = await download(new URL("./yarn-playground-page_bg.wasm", import.meta.url));
  // Compiling as it streams needs this content type, which not every static server sends.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "content-type": "application/wasm" } }));
}

/** Returns a new instance of the engine. */
async function instantiate() {
  compiled ??= compile().catch((error) => {
    compiled = undefined;
    throw error;
  });
  const url = new URL("./yarn-playground-page.js", import.meta.url);
  // A fragment makes the browser evaluate the module afresh, without another URL to download.
  url.hash = String(++instances);
  /** @type {[Engine, WebAssembly.Module]} */
  const [engine, module] = await Promise.all([import(/* @vite-ignore */ /* webpackIgnore: true */ url.href), compiled]);
  await engine.default({ module_or_path: module });
  return engine;
}

/** The full playground lies beside this script, unless a bundler has moved it. */
function defaultHome() {
  const isAsBuilt = /\/yarn-playground\.js$/.test(import.meta.url) && !import.meta.url.includes("/node_modules/");
  return isAsBuilt ? import.meta.url.replace(/[^/]*$/, "") : undefined;
}

/** Whether the address asks for a figure alone, rather than the full playground. */
const isFigure = () => new URLSearchParams(location.hash.slice(1)).has("views");

/** @param {(done: (refusal?: string) => void) => void} start @returns {Promise<void>} */
function whenDone(start) {
  return new Promise((resolve, reject) => start((refusal) => (refusal ? reject(new Error(refusal)) : resolve())));
}

// Static site generators import this where there is no DOM.
export class YarnPlayground extends (globalThis.HTMLElement ?? Object) {
  static observedAttributes = ["src", ...SETTINGS];

  #shadow = this.attachShadow({ mode: "open" });
  /** @type {Promise<{engine: Engine, mounted: Mounted}> | undefined} */
  #started;
  /** @type {Mounted | undefined} */
  #mounted;
  #opened = Promise.resolve();
  #whileMounted = new AbortController();
  /** Kept out here, where a failure of the engine cannot reach it. */
  #scenario = "";
  #isHeard = false;

  get ready() {
    return this.#engine().then(() => this.#opened);
  }

  get scenario() {
    return this.#scenario;
  }

  get state() {
    return JSON.parse(this.#mounted?.state() ?? "null");
  }

  /** @param {string} text */
  async load(text, name = "scenario") {
    await this.ready.catch(() => {});
    await this.#open(name, "", [name, text]);
  }

  step(stride = "event") {
    return this.#command("step", stride);
  }

  play() {
    return this.#command("play");
  }

  pause() {
    return this.#command("pause");
  }

  /** @param {string | number} moment */
  seek(moment) {
    return this.#command("seek", typeof moment === "number" ? `${Math.round(moment)}ms` : moment);
  }

  /** @param {string | null} selection */
  select(selection) {
    return this.#command("select", selection ?? "");
  }

  /** @param {Parameters<HTMLElement["addEventListener"]>} parameters */
  addEventListener(...parameters) {
    super.addEventListener(...parameters);
    // Reporting every line is not free, so it begins with the first listener.
    if (parameters[0] === "yarn-event") {
      this.#isHeard = true;
      this.#mounted?.listen();
    }
  }

  connectedCallback() {
    if (this.#started) return;
    this.#started = this.#start();
    this.#started.catch((error) => this.#showFailure(error.message));
    this.#reopen();
  }

  async disconnectedCallback() {
    await this.#started?.catch(() => {});
    // Moving an element disconnects it too, but only for an instant.
    if (this.isConnected) return;
    this.#whileMounted.abort();
    this.#mounted?.unmount();
    this.#started = this.#mounted = undefined;
  }

  /** @param {string} name @param {string | null} old @param {string | null} value */
  attributeChangedCallback(name, old, value) {
    if (!this.#started || old === value) return;
    if (name === "theme") this.#command(name, value ?? "").catch(() => {});
    else this.#reopen();
  }

  #engine() {
    return this.#started ?? Promise.reject(new Error("the element is not in a document"));
  }

  get #isFull() {
    return this.hasAttribute("full");
  }

  async #start() {
    const style = document.createElement("style");
    style.textContent = `:host { display: block } :host([hidden]) { display: none }
      :host > div { all: initial; display: block; height: 100%; direction: ltr }`;
    const root = document.createElement("div");
    root.innerHTML = `<p style="min-height: 12em; margin: 1em; font: 14px system-ui; color: gray">Loading YARN Playground…</p>`;
    // The document around may have shortcuts of its own.
    for (const type of ["keydown", "keypress", "keyup"])
      root.addEventListener(type, (event) => event.stopPropagation());
    this.#shadow.replaceChildren(style, root);
    const engine = await instantiate();
    const home = this.hasAttribute("home")
      ? new URL(this.getAttribute("home") ?? "", document.baseURI).href
      : defaultHome();
    // Never from inside the engine, since a listener may call it again.
    const tell = (/** @type {string} */ kind, /** @type {string} */ text) =>
      queueMicrotask(() => this.#hear(kind, text));
    const mounted = (this.#mounted = engine.mount(root, this.#isFull, home, tell));
    if (this.#isHeard) mounted.listen();
    this.#watch();
    return { engine, mounted };
  }

  #watch() {
    const { signal } = (this.#whileMounted = new AbortController());
    let isVisible = true;
    const observers = [
      new ResizeObserver(() => this.#mounted?.moved(isVisible)),
      new IntersectionObserver((entries) =>
        this.#mounted?.moved((isVisible = entries[entries.length - 1].isIntersecting)),
      ),
    ];
    for (const observer of observers) {
      observer.observe(this);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    // A panic is told, but a trap shows only as an error of the whole document, which may be anybody's.
    const checkAfter = (/** @type {unknown} */ error) =>
      setTimeout(() => this.#mounted?.isSound() === false && this.#showFailure(messageOf(error)));
    addEventListener("error", (event) => checkAfter(event.error ?? event.message), { signal });
    addEventListener("unhandledrejection", (event) => checkAfter(event.reason), { signal });
    const wasFigure = isFigure();
    const follow = () => (isFigure() === wasFigure ? this.#resume(false).catch(() => {}) : location.reload());
    if (this.#isFull) addEventListener("popstate", follow, { signal });
  }

  #reopen() {
    this.#opened = this.#opened
      .catch(() => {})
      .then(() => (this.#isFull ? this.#resume(true) : this.#openAttributes()));
    // The element shows the refusal itself.
    this.#opened.catch(() => {});
  }

  /** @param {boolean} isFirst */
  async #resume(isFirst) {
    const { mounted } = await this.#engine();
    await whenDone((done) => mounted.resume(isFirst, done));
  }

  async #openAttributes() {
    const { engine } = await this.#engine();
    const settings = new URLSearchParams({ views: DEFAULT_VIEWS });
    for (const name of SETTINGS) if (this.hasAttribute(name)) settings.set(name, this.getAttribute(name) ?? "");
    const source = this.getAttribute("src");
    const url = new URL(source ?? "", document.baseURI);
    const files = [];
    try {
      const text = source ? await (await download(url)).text() : (this.textContent ?? "");
      if (text.trim()) files.push(source ?? "the inline scenario", text);
      for (const name of engine.filesNamedBy(text)) files.push(name, await (await download(new URL(name, url))).text());
    } catch (error) {
      this.#mounted?.refuse(messageOf(error));
      throw error;
    }
    await this.#open("<yarn-playground>", settings.toString(), files, true);
  }

  /** @param {string} source @param {string} fragment @param {string[]} files */
  async #open(source, fragment, files = [], isFirst = false) {
    const { mounted } = await this.#engine();
    await whenDone((done) => mounted.open(source, fragment, files, isFirst, done));
  }

  /** @param {string} name */
  async #command(name, argument = "") {
    const { mounted } = await this.#engine();
    await this.#opened.catch(() => {});
    await whenDone((done) => mounted.command(name, argument, done));
  }

  /** @param {string} kind @param {string} text */
  #hear(kind, text) {
    if (kind === "failure") this.#showFailure(text);
    else if (kind === "events") {
      for (const detail of JSON.parse(text)) this.dispatchEvent(new CustomEvent("yarn-event", { detail }));
    } else if (kind === "scenario") {
      this.#scenario = text;
      this.dispatchEvent(new Event("yarn-change"));
    }
  }

  /** @param {string} message */
  #showFailure(message) {
    const notice = document.createElement("p");
    notice.role = "alert";
    notice.style.cssText = "margin: 2em; font: 16px/1.5 system-ui, sans-serif";
    notice.append(`YARN Playground has failed: ${message} `);
    if (this.#scenario) {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([this.#scenario], { type: "application/toml" }));
      link.download = "scenario.toml";
      link.textContent = "Download your scenario";
      notice.append(link);
    }
    if (this.#isFull) {
      const button = document.createElement("button");
      button.textContent = "Start afresh, and keep my scenarios";
      button.onclick = () => {
        // With a link in the address, no stored scenario is opened.
        history.replaceState(null, "", "#example=first-look");
        location.reload();
      };
      notice.append(" ", button);
    }
    this.#shadow.replaceChildren(notice);
    this.#whileMounted.abort();
    this.#mounted = undefined;
    this.#started = Promise.reject(new Error(message));
    this.#started.catch(() => {});
  }
}

if (globalThis.customElements && !customElements.get("yarn-playground")) {
  customElements.define("yarn-playground", YarnPlayground);
}
