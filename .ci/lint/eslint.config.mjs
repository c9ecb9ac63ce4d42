import js from "@eslint/js";
import globals from "globals";

// Paths are relative to the project's root, where ./dev runs ESLint.
export default [
  js.configs.recommended,
  { languageOptions: { globals: globals.browser }, rules: { eqeqeq: "error", "prefer-const": "error" } },
  // Tests keep the browser's globals too, for the functions that they evaluate in the page.
  { files: ["tests/browser/**", "tests/sites/**"], languageOptions: { globals: globals.nodeBuiltin } },
];
