// Compiles into a clean lib/, so that a removed source file leaves nothing behind in the package.
const { spawnSync } = require('node:child_process');
const { chmodSync, rmSync } = require('node:fs');
const { join } = require('node:path');

const root = join(__dirname, '..');
rmSync(join(root, 'lib'), { recursive: true, force: true });
const tsc = [require.resolve('typescript/bin/tsc'), '--project', join(root, 'tsconfig.build.json')];
const { status } = spawnSync(process.execPath, tsc, { stdio: 'inherit' });
if (status !== 0) process.exit(status ?? 1);
chmodSync(join(root, 'lib', 'cli', 'main.js'), 0o755);
