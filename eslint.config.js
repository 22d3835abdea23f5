import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["**/node_modules/", ".*/", "js/site/", "js/demo/camera.js", "runs/", "out/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser } },
    rules: { eqeqeq: "error", "prefer-const": "error", "no-unused-vars": ["error", { argsIgnorePattern: "^_" }] },
  },
  { files: ["js/src/node*.js", "js/scripts/*.js", "examples/*"], languageOptions: { globals: globals.node } },
];
