// Adds up jest's reports. A failed step, a suite that did not run and a skipped test each count as a failure.
const { existsSync, readFileSync } = require('node:fs');
const { join } = require('node:path');

const [failedSteps, folder, ...suites] = process.argv.slice(2);
let passed = 0;
let failed = Number(failedSteps);
for (const suite of suites) {
  const file = join(folder, `${suite}.json`);
  const report = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { numPassedTests: 0, numTotalTests: 0 };
  passed += report.numPassedTests;
  failed += Math.max(report.numTotalTests - report.numPassedTests, report.success && report.numTotalTests > 0 ? 0 : 1);
}
console.log(`${passed} passed, ${failed} failed`);
process.exitCode = failed > 0 ? 1 : 0;
