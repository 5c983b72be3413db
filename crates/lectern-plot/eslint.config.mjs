import js from "@eslint/js";
import typescript from "typescript-eslint";

export default [
  js.configs.recommended,
  ...typescript.configs.recommendedTypeChecked,
  {
    // The files are joined into one script, so they share their names. `tsc` checks those.
    languageOptions: { sourceType: "script", parserOptions: { projectService: true } },
    rules: { "no-undef": "off" },
  },
];
