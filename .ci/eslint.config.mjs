import js from "@eslint/js";
import globals from "globals";

const unlinted = "base controls editing frames lessons plots save sketch state transfer".split(" ");

export default [
  { ignores: unlinted.map((name) => `assets/${name}.js`) },
  js.configs.recommended,
  {
    languageOptions: {
      ecmaVersion: 2022, // the syntax of Safari 16
      sourceType: "script",
      globals: { ...globals.browser, Plotly: "readonly", React: "readonly", mahaviz: "readonly" },
    },
  },
];
