#!/usr/bin/env node
import { existsSync, readFileSync } from 'node:fs';
import module from 'node:module';
import { join } from 'node:path';
import { Script } from 'node:vm';

// Compiling the bundle takes a third of a short run. The build leaves V8's code for the Node that ran it.
const filename = join(__dirname, 'run.js');
const cache = join(__dirname, `run-${process.version}-${process.arch}.cache`);
if (existsSync(cache)) {
  const script = new Script(module.wrap(readFileSync(filename, 'latin1')), {
    filename,
    cachedData: readFileSync(cache),
  });
  (script.runInThisContext() as (...parameters: unknown[]) => void)({}, require, {}, filename, __dirname);
} else {
  // From 22.1, Node keeps that code itself, for what is loaded afterwards.
  (module as { enableCompileCache?(): unknown }).enableCompileCache?.();
  void import('./run.js');
}
