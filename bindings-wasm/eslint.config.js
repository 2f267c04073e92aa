import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "page/dist", "js/engine.d.ts"] },
  js.configs.recommended,
  {
    files: ["js/**/*.ts", "page/src/**/*.{ts,tsx}"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  // These have functions that run in the browser, too.
  { files: ["page/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["test/**"], languageOptions: { globals: { process: "readonly", URL: "readonly" } } },
);
