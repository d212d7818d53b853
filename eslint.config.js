const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const tseslint = require('typescript-eslint');

// Each layer may import only those before it; the last two are peers.
const layers = ['core', 'clients', 'model', 'reading', 'writing', 'platforms', 'rules', 'engine', 'files'];
const fronts = ['constructs', 'cli'];

const importRule = (layer, forbidden) => ({
  files: [`src/${layer}/**`],
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          { regex: `^(\\.\\./)+(${forbidden.join('|')}|index$)(/|$)`, message: 'Imports point towards core.' },
          ...(layer === 'constructs'
            ? []
            : [{ regex: '^(cdk8s|constructs$)', message: 'Only src/constructs loads cdk8s.' }]),
        ],
      },
    ],
  },
});

module.exports = defineConfig(
  { ignores: ['lib/', 'dist/', 'coverage/'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  {
    files: ['src/**'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: __dirname } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-empty-object-type': ['error', { allowInterfaces: 'with-single-extends' }],
      '@typescript-eslint/no-non-null-assertion': 'error',
    },
  },
  { rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true }] } },
  {
    files: ['**/*.js'],
    languageOptions: {
      sourceType: 'commonjs',
      globals: { __dirname: 'readonly', process: 'readonly', console: 'readonly', fetch: 'readonly' },
    },
    rules: { '@typescript-eslint/no-require-imports': 'off' },
  },
  layers.map((layer, i) => importRule(layer, [...layers.slice(i + 1), ...fronts])),
  fronts.map((front, i) => importRule(front, [fronts[1 - i]])),
);
