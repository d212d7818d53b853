import { applyFixes, computeFixes } from '../../src/check/fix';
import { createBudget } from '../../src/core/values';
import { inputOf } from '../../src/files/input';
import { parseFile } from '../../src/files/parse';

/** One file as if it were named, without a disk. */
export function inputOfText(text, path = 'a.yaml') {
  const file = parseFile({ path }, Buffer.from(text), createBudget());
  return inputOf([file], file.unreadable);
}

export function mended(input, options = {}) {
  const { fixes } = computeFixes(input, options);
  const [after, changes] = applyFixes(input, fixes, options);
  return { mends: fixes, input: after, changes };
}

/** The text after --fix, which a second run must leave as it is. */
export function mendedText(text, path = 'a.yaml') {
  const { input, mends } = mended(inputOfText(text, path));
  expect(mended(input).mends).toEqual([]);
  return mends[0]?.text ?? text;
}
