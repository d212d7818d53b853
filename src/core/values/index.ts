/** Text, JSON and lists, and the error for input that cannot be used. */
export * from './collections';
export * from './encoding';
export * from './errors';
export * from './json';
export * from './limits';
export * from './text';
export * from './yaml';
