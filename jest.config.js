const needServers = ['conformance', 'wire', 'boot', 'package'];

const shared = {
  testEnvironment: 'node',
  transform: {
    '\\.ts$|@exodus.+\\.js$': [
      'ts-jest',
      { tsconfig: { module: 'commonjs', rootDir: '.', allowJs: true }, diagnostics: false },
    ],
  },
  // It is only an ES module.
  transformIgnorePatterns: ['/node_modules/(?!@exodus/)'],
  moduleNameMapper: {
    '^unbash$': '<rootDir>/lib/unbash.js',
    '^@secretlint/': '<rootDir>/lib/secretlint.js',
    '^cdk8s-noproxy$': '<rootDir>/src/index.ts',
    '^(\\.{1,2}/.*)\\.js$': '$1',
  },
  modulePathIgnorePatterns: ['<rootDir>/templates/', '<rootDir>/lib/(?!unbash|secretlint)'],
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
