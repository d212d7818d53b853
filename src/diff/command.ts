import { assertOptions } from '../audit/analyze';
import { InputError } from '../core/values';
import { STDIN } from '../files/disk';
import type { InputOptions } from '../files/input';
import { loadObjects, refuseEmptyFolders } from '../fleet/load';
import type { Impact, ReadOptions } from '../model';
import { colorsFor, EXIT, print, printJson } from '../terminal';
import { diffManifests, impactRank } from '.';
import { changesAsMarkdown, changesAsText } from './report';

interface Options extends ReadOptions, InputOptions {
  readonly format: 'text' | 'json' | 'markdown';
  readonly failOn?: Impact;
}

export async function run(oldPath: string, newPath: string, options: Options): Promise<number> {
  const { format, failOn } = options;
  assertOptions(options);
  if (oldPath === STDIN && newPath === STDIN) throw new InputError('Only one side can be standard input.');
  const [before, after] = [await loadObjects([oldPath], true, options), await loadObjects([newPath], true, options)];
  // Before the first synth the old folder is rightly empty.
  refuseEmptyFolders([newPath]);
  const changes = diffManifests(before.inventory, after.inventory, options);
  if (format === 'json') printJson({ changes });
  else print(format === 'text' ? changesAsText(changes, colorsFor(process.stdout)) : changesAsMarkdown(changes));
  return failOn && changes.some(({ impact }) => impactRank(impact) >= impactRank(failOn)) ? EXIT.finding : EXIT.clean;
}
