const js = require('@eslint/js');
const { defineConfig } = require('eslint/config');
const tseslint = require('typescript-eslint');

// Each folder may import only those before it. docs/architecture.md has the same order.
const folders = `core model platforms audit files generate terminal fleet diff egress check explain import export inject
  init constructs cli`.split(/\s+/);
const families = ['shared', 'cluster-api', 'openshift', 'workload', 'other'];

const notAfter = (order, own, ...more) => ({
  regex: `^(\\.\\./)+(${[...order.slice(order.indexOf(own) + 1), ...more].join('|')})(/|$)`,
  message: 'Imports point one way.',
});
const towardsCore = (folder) => notAfter(folders, folder, ...(folder === 'cli' ? ['constructs'] : ['cli']));
const noCdk8s = { regex: '^(cdk8s|constructs$)', message: 'Only src/constructs loads cdk8s.' };
const onlyTables = { regex: '/platforms/(?!generators$)', message: 'Ask the tables in src/platforms.' };
const imports = (files, ...patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

// A workload and settings are also roles that general code knows, and Argo CD also applies what we write.
const platformName =
  '/hypershift|hosted|openshift|assisted|acm|kubeadm|vks|tanzu|tkg|eks.?anywhere|rancher|kubespray|talos|microk8s|cloud.?director/i';
const namesNoPlatform = {
  files: ['src/**'],
  // Tables, and the fronts that offer each platform to the user by its name.
  ignores: ['src/{platforms,constructs,init}/**', 'src/{index,cli/program,export/format-names}.ts'],
  rules: {
    'no-restricted-syntax': [
      'error',
      {
        selector: `Identifier[name=${platformName}], Literal[value=${platformName}], TemplateElement[value.raw=${platformName}]`,
        message: "General code names no platform. Let the platform's folder declare it.",
      },
    ],
  },
};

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
  folders.map((folder) => imports([`src/${folder}/**`], towardsCore(folder), noCdk8s, onlyTables)),
  families.map((family) =>
    imports(
      [`src/platforms/${family}/**`],
      towardsCore('platforms'),
      noCdk8s,
      notAfter(families, family, 'generators'),
    ),
  ),
  imports(['src/constructs/**'], towardsCore('constructs')),
  namesNoPlatform,
);
