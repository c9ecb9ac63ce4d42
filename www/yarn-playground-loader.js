// Loads the element from a classic script. A browser runs no part of a module that another origin serves without CORS
// headers, so the module itself cannot say what is wrong; a classic script needs no such headers.
(() => {
  const url = new URL("yarn-playground.js", /** @type {HTMLScriptElement} */ (document.currentScript).src);
  import(url.href).catch(() => {
    const hint = url.origin === location.origin ? "" : " Its server must send Access-Control-Allow-Origin.";
    if (customElements.get("yarn-playground")) return;
    customElements.define(
      "yarn-playground",
      class extends HTMLElement {
        constructor() {
          super();
          const notice = document.createElement("p");
          notice.role = "alert";
          notice.textContent = `This figure could not be loaded from ${url}.${hint}`;
          this.attachShadow({ mode: "open" }).append(notice);
        }
      },
    );
  });
  // Until then, an inline scenario is not for reading.
  const style = document.createElement("style");
  style.textContent =
    "yarn-playground:not(:defined) { display: block; height: 12em; overflow: hidden; visibility: hidden }";
  document.head.append(style);
})();
