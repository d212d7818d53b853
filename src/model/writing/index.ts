/** The pieces that a platform's generator is built from. Only generators import them, as they load zod. */
export * from './block-kind';
export * from './client-limit';
export * from './cluster-kind';
export * from './cluster-props';
export * from './validate-props';
export * from './export-writer';
export * from './overrides';
export * from './proxy-request';
export * from './pruning';
