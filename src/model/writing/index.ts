/** The pieces that a platform's generator is built from. Only generators import them, as they load zod. */
export * from './kinds';
export * from './client-limit';
export * from './cluster-props';
export * from './validate-props';
export * from './metadata';
export * from './overrides';
export * from './proxy-request';
export * from './pruning';
