/** Text, JSON and lists, and the error for input that cannot be used. */
export * from './collections';
export * from './encoding';
export * from './errors';
export * from './memo';
export * from './json';
export * from './limits';
export * from './placeholder';
export * from './text';
export * from './yaml';
