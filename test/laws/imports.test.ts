import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { preProcessFile } from 'typescript';
import { read, ROOT } from '../support/files';

const SOURCE = join(ROOT, 'src');

/** Type imports, re-exports and imports on demand count too. */
function importsOf(file: string): string[] {
  return preProcessFile(read(join(SOURCE, file)))
    .importedFiles.filter(({ fileName }) => fileName.startsWith('.'))
    .map(({ fileName }) => join(dirname(file), fileName.replace(/\.js$/, '')))
    .flatMap((base) => [`${base}.ts`, join(base, 'index.ts')].find((each) => existsSync(join(SOURCE, each))) ?? []);
}

function cyclesAmong(files: string[], next: (file: string) => string[]): string[] {
  const seen = new Set<string>();
  const visit = (file: string, trail: string[]): string[] => {
    if (trail.includes(file)) return [[...trail.slice(trail.indexOf(file)), file].join(' > ')];
    if (seen.has(file)) return [];
    seen.add(file);
    return next(file).flatMap((each) => visit(each, [...trail, file]));
  };
  return files.flatMap((file) => visit(file, []));
}

test('a cycle is found, and a shared import is none', () => {
  const graph = { a: ['b', 'c'], b: ['c'], c: ['d'], d: ['e'], e: ['d'] };
  expect(cyclesAmong(Object.keys(graph), (file) => graph[file])).toEqual(['d > e > d']);
});

test('no file of the source imports itself through others', () => {
  const files = readdirSync(SOURCE, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith('.ts'));
  expect(files.flatMap(importsOf).length).toBeGreaterThan(files.length);
  expect(cyclesAmong(files, importsOf)).toEqual([]);
});
