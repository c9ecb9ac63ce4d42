// The <yarn-playground> element. Each one runs its own instance of the engine, so that one failing leaves the
// others alone; the download and its compilation are shared.

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
let instances = 0;

async function compile() {
  const response = await fetch(new URL("./yarn-playground-page_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url}: ${response.status} ${response.statusText}`);
  return WebAssembly.compile(await response.arrayBuffer());
}

async function instantiate() {
  compiled ??= compile();
  // A fragment makes the browser evaluate the module afresh, without another URL to download.
  const url = new URL(`./yarn-playground-page.js#${++instances}`, import.meta.url);
  /** @type {[typeof import("./yarn-playground-page.js"), WebAssembly.Module]} */
  const [engine, module] = await Promise.all([import(url.href), compiled]);
  await engine.default({ module_or_path: module });
  return engine;
}

class YarnPlayground extends HTMLElement {
  #shadow = this.attachShadow({ mode: "open" });
  /** @type {Promise<{unmount(): void} | undefined> | undefined} */
  #mounted;
  /** The scenario as of the last change, kept out here where a failure of the engine cannot reach it. */
  #scenario = "";

  connectedCallback() {
    this.#mounted ??= this.#mount().catch((error) => void this.#showFailure(String(error)));
  }

  async disconnectedCallback() {
    const mounted = await this.#mounted;
    // Moving an element disconnects it too, but only for an instant.
    if (this.isConnected || !this.#mounted) return;
    this.#mounted = undefined;
    mounted?.unmount();
  }

  async #mount() {
    const root = document.createElement("div");
    root.style.height = "100%";
    root.textContent = "Loading YARN Playground…";
    const style = document.createElement("style");
    style.textContent = ":host { display: block; height: 640px }";
    this.#shadow.replaceChildren(style, root);
    const engine = await instantiate();
    return engine.mount(
      root,
      (toml) => (this.#scenario = toml),
      (message) => this.#showFailure(message),
    );
  }

  /** @param {string} message */
  #showFailure(message) {
    const notice = document.createElement("p");
    notice.role = "alert";
    notice.style.cssText = "margin: 2rem; font: 16px/1.5 system-ui, sans-serif";
    notice.append(`YARN Playground has failed: ${message} `);
    if (this.#scenario) {
      const link = document.createElement("a");
      link.href = URL.createObjectURL(new Blob([this.#scenario], { type: "application/toml" }));
      link.download = "scenario.toml";
      link.textContent = "Download your scenario";
      notice.append(link);
    }
    this.#shadow.replaceChildren(notice);
    this.#mounted = Promise.resolve(undefined);
  }
}

if (!customElements.get("yarn-playground")) customElements.define("yarn-playground", YarnPlayground);
