// The <yarn-playground> element; element.d.ts describes it. Its views run on the page's thread, and its controller in
// a worker. The download, its compilation and the worker are shared among elements.

/** @import { Views } from "./yarn-playground-page.js" */
/** @import { ControllerMessage, Instance } from "./yarn-playground-threads.js" */
/** @import { ScriptCall, Update } from "./yarn-playground-types.js" */
/** @typedef {typeof import("./yarn-playground-threads.js")} Threads */
/** @typedef {{ instance: Instance, views: Views, port: MessagePort }} Running */

/** The attributes that mean what they mean in a link. */
const SETTINGS = [
  "example",
  "lesson",
  "step",
  "at",
  "shown",
  "select",
  "view",
  "machine",
  "state",
  "lanes",
  "partition",
  "table",
  "views",
  "controls",
  "from",
  "to",
  "until",
  "speed",
  "theme",
  "autoplay",
  "readonly",
];
const DEFAULT_VIEWS = "flow nodes";
const DEFAULT_EXAMPLE = "first-look";
/** Where documentation tools and CSS frameworks write `light`, `dark` or `auto`, on the root element or on the body. */
const THEME_ATTRIBUTES = ["data-theme", "data-bs-theme", "data-color-mode", "class"];
const PING_TIMEOUT_MS = 2000;

/** @type {ReturnType<typeof load> | undefined} */
let loaded;

/** @param {unknown} error */
const messageOf = (error) => (error instanceof Error ? error.message : String(error));

/** @param {URL} url */
async function download(url) {
  const hint = url.origin === location.origin ? "" : "; does its server send Access-Control-Allow-Origin?";
  const response = await fetch(url).catch((error) => Promise.reject(new Error(`${url}: ${error.message}${hint}`)));
  if (!response.ok) throw new Error(`${url}: ${response.status} ${response.statusText}`);
  return response;
}

async function compile() {
  const response = await download(new URL("./yarn-playground-page_bg.wasm", import.meta.url));
  // Compiling as it streams needs this content type, which not every static server sends.
  return WebAssembly.compileStreaming(new Response(response.body, { headers: { "content-type": "application/wasm" } }));
}

/** What all elements share. */
async function load() {
  const url = new URL("./yarn-playground-threads.js", import.meta.url);
  /** @type {Promise<Threads>} */
  const imported = import(/* @vite-ignore */ /* webpackIgnore: true */ url.href);
  const [module, threads, thread] = await Promise.all([compile(), imported, imported.then((it) => it.startThread())]);
  const bindingsUrl = new URL("./yarn-playground-page.js", import.meta.url).href;
  return { threads, thread, engine: { bindingsUrl, module } };
}

/** The full playground lies beside this script, unless a bundler has moved it. */
function defaultHome() {
  const { pathname, origin } = new URL(import.meta.url);
  const isAsBuilt = pathname.endsWith("/yarn-playground.js") && !pathname.includes("/node_modules/");
  return isAsBuilt ? origin + pathname.replace(/[^/]*$/, "") : null;
}

/** What the site's own switch stands on. A site that writes it elsewhere is taken at its `color-scheme`. */
function siteTheme() {
  const roots = [document.body, document.documentElement].filter(Boolean);
  const marks = THEME_ATTRIBUTES.flatMap((name) => roots.flatMap((root) => root.getAttribute(name)?.split(" ") ?? []));
  const mark = marks.find((mark) => ["light", "dark", "auto"].includes(mark));
  if (mark) return mark;
  const { colorScheme } = getComputedStyle(roots[0]);
  if (!colorScheme.includes("dark")) return "light";
  return colorScheme.includes("light") ? "auto" : "dark";
}

/** Whether the address asks for a figure alone, rather than the full playground. */
const isFigure = () => new URLSearchParams(location.hash.slice(1)).has("views");

// Static site generators import this where there is no DOM.
export class YarnPlayground extends (globalThis.HTMLElement ?? Object) {
  static observedAttributes = ["src", ...SETTINGS];

  #shadow = this.attachShadow({ mode: "open" });
  /** @type {Promise<Running> | undefined} */
  #started;
  /** @type {Running | undefined} */
  #running;
  #opened = Promise.resolve();
  #whileMounted = new AbortController();
  /** These two are kept out here, to be read at once, and where a failure of the engine cannot reach them. */
  #scenario = "";
  #state = "null";
  #isHeard = false;
  /** Whether the scenario came from `load`, and so outlasts a change of the attributes that name none. */
  #isLoaded = false;
  #lastCallId = 0;
  /** The calls that the controller has yet to answer. @type {Map<number, (refusal: string | null) => void>} */
  #calls = new Map();

  get ready() {
    return this.#whenRunning().then(() => this.#opened);
  }

  get scenario() {
    return this.#scenario;
  }

  get state() {
    return JSON.parse(this.#state);
  }

  /** @param {string} text */
  async load(text, name = "scenario") {
    await this.#command({ Open: { source: name, fragment: "", files: [[name, text]], is_first: false } });
    this.#isLoaded = true;
  }

  step(stride = "event") {
    return this.#command({ Step: stride });
  }

  play() {
    return this.#command("Play");
  }

  pause() {
    return this.#command("Pause");
  }

  /** @param {string | number} moment */
  seek(moment) {
    return this.#command({ Seek: typeof moment === "number" ? `${Math.round(moment)}ms` : moment });
  }

  /** @param {string | null} selection */
  select(selection) {
    return this.#command({ Select: selection });
  }

  /** @param {string} path @param {string | number | boolean} value */
  set(path, value) {
    return this.#command({ Set: [path, String(value)] });
  }

  /** @param {Parameters<HTMLElement["addEventListener"]>} parameters */
  addEventListener(...parameters) {
    super.addEventListener(...parameters);
    // Reporting every line is not free, so it begins with the first listener.
    if (parameters[0] === "yarn-event") {
      this.#isHeard = true;
      this.#running?.port.postMessage("Listen");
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
    const running = this.#running;
    this.#stop("the element has been removed");
    this.#started = undefined;
    if (!running) return;
    running.views.unmount();
    (await loaded)?.threads.returnInstance(running.instance);
  }

  /** @param {string} name @param {string | null} old @param {string | null} value */
  attributeChangedCallback(name, old, value) {
    if (!this.#started || old === value) return;
    if (name === "theme") this.#tellTheme();
    else this.#reopen();
  }

  #whenRunning() {
    return this.#started ?? Promise.reject(new Error("the element is not in a document"));
  }

  get #theme() {
    const theme = this.getAttribute("theme");
    return theme === "site" ? siteTheme() : theme;
  }

  #tellTheme() {
    this.#command({ Theme: this.#theme }).catch(() => {});
  }

  get #isFull() {
    return this.hasAttribute("full");
  }

  async #start() {
    const style = document.createElement("style");
    // The grid lets a flex row or a table's cell squeeze the figure below the width that it would like.
    style.textContent = `:host { display: block } :host([hidden]) { display: none }
      :host > div { all: initial; display: grid; grid-template: minmax(0, 1fr) / minmax(0, 1fr); height: 100%;
        direction: ltr; font-family: var(--yarn-font) }
      :host([full]) .frame:is(.embedded, .bare) { align-self: start }
      .loading { min-height: 12em; margin: 1em; font: 14px system-ui; color: gray }`;
    const root = document.createElement("div");
    root.innerHTML = `<p class="loading">Loading YARN Playground…</p>`;
    // The document around may have shortcuts of its own.
    for (const type of ["keydown", "keypress", "keyup"])
      root.addEventListener(type, (event) => event.stopPropagation());
    this.#shadow.replaceChildren(style, root);
    loaded ??= load().catch((error) => {
      loaded = undefined;
      throw error;
    });
    const { threads, thread, engine } = await loaded;
    const home = this.hasAttribute("home")
      ? new URL(this.getAttribute("home") ?? "", document.baseURI).href
      : defaultHome();
    const port = threads.connect(thread, engine, { is_full: this.#isFull, home });
    const instance = await threads.takeInstance(engine);
    const views = new instance.bindings.Views(root, (request) => port.postMessage(request));
    port.onmessage = (/** @type {MessageEvent<ControllerMessage>} */ { data }) =>
      "failure" in data ? this.#showFailure(data.failure) : this.#take(data.update);
    if (this.#isHeard) port.postMessage("Listen");
    this.#running = { instance, views, port };
    this.#watch(this.#running);
    return this.#running;
  }

  /** @param {Running} running */
  #watch({ instance, views, port }) {
    const { signal } = (this.#whileMounted = new AbortController());
    let isOnScreen = true;
    const tellVisibility = () => port.postMessage({ SetVisible: isOnScreen && !document.hidden });
    document.addEventListener("visibilitychange", tellVisibility, { signal });
    const observers = [
      new ResizeObserver(() => views.measure()),
      new IntersectionObserver((entries) => {
        isOnScreen = entries[entries.length - 1].isIntersecting;
        tellVisibility();
      }),
    ];
    for (const observer of observers) {
      observer.observe(this);
      signal.addEventListener("abort", () => observer.disconnect());
    }
    const siteObserver = new MutationObserver(() => this.getAttribute("theme") === "site" && this.#tellTheme());
    for (const root of [document.documentElement, document.body]) siteObserver.observe(root, { attributes: true });
    signal.addEventListener("abort", () => siteObserver.disconnect());
    // A trap in the views shows only as an error of the whole document, which may be anybody's.
    const checkAfter = (/** @type {unknown} */ error) => {
      const fail = () => signal.aborted || this.#showFailure(instance.panic ?? messageOf(error));
      const timer = setTimeout(fail, PING_TIMEOUT_MS);
      views.ping(() => clearTimeout(timer));
    };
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
  #resume(isFirst) {
    return this.#ask((views, id) => views.resume(id, isFirst));
  }

  async #openAttributes() {
    const { instance } = await this.#whenRunning();
    const settings = new URLSearchParams({ views: DEFAULT_VIEWS });
    for (const name of SETTINGS) if (this.hasAttribute(name)) settings.set(name, this.getAttribute(name) ?? "");
    if (this.#theme) settings.set("theme", this.#theme);
    const source = this.getAttribute("src");
    const url = new URL(source ?? "", document.baseURI);
    /** @type {[string, string][]} */
    const files = [];
    try {
      const text = source ? await (await download(url)).text() : (this.textContent ?? "");
      if (text.trim()) files.push([source ?? "the inline scenario", text]);
      for (const name of instance.bindings.filesNamedBy(text)) {
        files.push([name, await (await download(new URL(name, url))).text()]);
      }
    } catch (error) {
      await this.#call({ Refuse: messageOf(error) }).catch(() => {});
      throw error;
    }
    if (files.length > 0 || settings.has("example") || settings.has("lesson")) this.#isLoaded = false;
    else if (!this.#isLoaded) settings.set("example", DEFAULT_EXAMPLE);
    await this.#call({ Open: { source: "<yarn-playground>", fragment: settings.toString(), files, is_first: true } });
  }

  /** The same as a call, but after what the attributes name has been opened. @param {ScriptCall} call */
  async #command(call) {
    await this.#whenRunning();
    await this.#opened.catch(() => {});
    await this.#call(call);
  }

  /** @param {ScriptCall} call */
  #call(call) {
    return this.#ask((views, id) => views.call(id, call));
  }

  /** Kept when the controller has answered what `send` asks. @param {(views: Views, id: number) => void} send */
  async #ask(send) {
    const { views } = await this.#whenRunning();
    if (!this.#running) throw new Error("the element has been removed");
    const id = ++this.#lastCallId;
    send(views, id);
    const refusal = await new Promise((resolve) => this.#calls.set(id, resolve));
    this.#calls.delete(id);
    if (refusal !== null) throw new Error(refusal);
  }

  /** Draws an update, and then tells scripts of it. @param {Update} update */
  async #take({ page, state, scenario, events, answers }) {
    const running = this.#running;
    if (!running) return;
    this.#state = state ?? this.#state;
    this.#scenario = scenario ?? this.#scenario;
    await new Promise((resolve) => running.views.show(page, () => resolve(null)));
    for (const detail of events) this.dispatchEvent(new CustomEvent("yarn-event", { detail }));
    if (scenario !== null) this.dispatchEvent(new Event("yarn-change"));
    if (state !== null) this.dispatchEvent(new Event("yarn-state"));
    for (const { id, refusal } of answers) this.#calls.get(id)?.(refusal);
    running.port.postMessage("Drawn");
  }

  /** Ends the controller, and breaks the promises that wait for it. @param {string} why */
  #stop(why) {
    this.#whileMounted.abort();
    this.#running?.port.postMessage("close");
    this.#running = undefined;
    this.#state = "null";
    for (const answer of this.#calls.values()) answer(why);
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
    this.#stop(message);
    this.#started = Promise.reject(new Error(message));
    this.#started.catch(() => {});
  }
}

// React sets a property in place of an attribute wherever the element has a member of that name.
for (const name of ["step", "select", "state"]) {
  const { get, value: method } = Object.getOwnPropertyDescriptor(YarnPlayground.prototype, name) ?? {};
  Object.defineProperty(YarnPlayground.prototype, name, {
    get: get ?? (() => method),
    set(value) {
      if (value === null || value === undefined) this.removeAttribute(name);
      else this.setAttribute(name, value);
    },
  });
}

if (globalThis.customElements && !customElements.get("yarn-playground")) {
  customElements.define("yarn-playground", YarnPlayground);
}
