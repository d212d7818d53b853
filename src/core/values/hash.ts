import { createHash } from 'node:crypto';
import { memoize } from './memo';

/** The suffix that makes a name change with its content. Changing this function renames users' objects. */
export const shortHash = memoize((text): string => createHash('sha256').update(text).digest('hex').slice(0, 8), 64);
