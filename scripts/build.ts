/** `npm run build`: compiles src/ into lib/. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';

const root = join(__dirname, '..');

/** A removed source file must leave nothing behind in the package. */
function removeOrphans(): void {
  for (const name of readdirSync(join(root, 'lib'), { recursive: true, encoding: 'utf8' })) {
    const source = join(root, 'src', name.replace(/\.(js|d\.ts)$/, '.ts'));
    if (!existsSync(source)) rmSync(join(root, 'lib', name), { recursive: true, force: true });
  }
}

async function main(): Promise<void> {
  const tsc = [require.resolve('typescript/bin/tsc'), '--project', join(root, 'tsconfig.build.json')];
  const compiled = once(spawn(process.execPath, tsc, { stdio: 'inherit' }), 'exit');
  // Loaded here, so that it reads the sources while tsc runs.
  const { spellOutProps } = await import('./declarations');
  const [status] = await compiled;
  if (status !== 0) process.exit(1);
  spellOutProps();
  removeOrphans();
  chmodSync(join(root, 'lib', 'cli', 'main.js'), 0o755);
}

void main();
