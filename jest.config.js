const needServers = ['conformance', 'wire', 'boot', 'package'];
// These packages are only ES modules, which jest cannot require as they are.
const esModules = '@exodus|@secretlint|unbash';

const shared = {
  testEnvironment: 'node',
  transform: {
    [`\\.ts$|/(${esModules})/.+\\.js$`]: [
      'ts-jest',
      { tsconfig: { module: 'commonjs', rootDir: '.', allowJs: true }, diagnostics: false },
    ],
  },
  transformIgnorePatterns: [`/node_modules/(?!(${esModules})/)`],
  moduleNameMapper: {
    '^cdk8s-noproxy$': '<rootDir>/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  modulePathIgnorePatterns: ['<rootDir>/templates/', '<rootDir>/lib/'],
  setupFilesAfterEnv: ['<rootDir>/test/support/setup.ts'],
};

module.exports = {
  testTimeout: 180_000,
  projects: [
    {
      ...shared,
      displayName: 'unit',
      testMatch: ['<rootDir>/test/**/*.test.ts'],
      testPathIgnorePatterns: needServers.map((suite) => `<rootDir>/test/${suite}/`),
    },
    ...needServers.map((suite) => ({
      ...shared,
      displayName: suite,
      testMatch: [`<rootDir>/test/${suite}/**/*.test.ts`],
    })),
  ],
};
