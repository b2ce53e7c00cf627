import js from '@eslint/js';
import globals from 'globals';

const parsesMarkup = ['innerHTML', 'outerHTML', 'insertAdjacentHTML', 'setHTMLUnsafe'];

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: 'error',
      'max-len': ['error', 120],
      'prefer-const': 'error',
      'no-restricted-properties': ['error', ...parsesMarkup.map(property => ({ property }))],
    },
  },
  { files: ['*.js'], languageOptions: { globals: globals.node } },
];
