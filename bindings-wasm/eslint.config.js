import js from "@eslint/js";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["dist", "js/engine.d.ts"] },
  js.configs.recommended,
  {
    files: ["js/**/*.ts"],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
  },
  { files: ["test/**"], languageOptions: { globals: { process: "readonly", URL: "readonly" } } },
);
