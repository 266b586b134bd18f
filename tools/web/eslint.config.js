import js from "@eslint/js";

export default [
  js.configs.recommended,
  {
    rules: {
      // The type checker knows the browser's globals.
      "no-undef": "off",
      eqeqeq: "error",
      "prefer-const": "error",
      // Users' names stay text because nothing ever parses a string as HTML.
      "no-restricted-properties": [
        "error",
        { property: "innerHTML" },
        { property: "outerHTML" },
        { property: "insertAdjacentHTML" },
      ],
    },
  },
];
