import css from "@eslint/css";
import js from "@eslint/js";

export default [
  {
    files: ["**/*.css"],
    plugins: { css },
    language: "css/css",
    rules: {
      ...css.configs.recommended.rules,
      "css/no-invalid-properties": "off", // it cannot see another file's variables
      "css/use-baseline": ["error", { available: "newly" }],
    },
  },
  {
    files: ["**/*.js"],
    rules: {
      ...js.configs.recommended.rules,
      curly: "error",
      eqeqeq: "error",
      "no-shadow": "error",
      "no-undef": "off", // tsc knows the globals
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Names come from recordings, and must stay text.",
        })),
      ],
    },
  },
];
