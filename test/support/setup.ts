import fc from 'fast-check';

fc.configureGlobal({
  seed: Number(process.env.TEST_SEED ?? 20_261_225),
  numRuns: Number(process.env.TEST_RUNS ?? 200),
});

// Constructs print their warnings. A test that cares about them reads this mock.
const warn = jest.spyOn(console, 'warn').mockImplementation(() => undefined);
beforeEach(() => void warn.mockClear());

// .ci/run gives npm this flag so as not to build again. The installs that tests make must run their scripts, as a user's do.
delete process.env.npm_config_ignore_scripts;
