import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';

/** This code runs from the bundle in lib/, or from its source. */
export const PACKAGE_ROOT = join(__dirname, basename(__dirname) === 'lib' ? '..' : '../..');

interface PackageJson {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly scripts: unknown;
  readonly devDependencies: Readonly<Record<string, string>>;
}

export const PACKAGE = JSON.parse(readFileSync(join(PACKAGE_ROOT, 'package.json'), 'utf8')) as PackageJson;
