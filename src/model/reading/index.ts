/** The pieces that a platform's reader is built from. */
export * from './addresses';
export * from './block';
export * from './effects';
export * from './environment';
export * from './java';
export * from './node-routes';
export * from './routes';
export * from './stored-text';
export * from './unit-faults';
export * from './units';
export * from './unknown-documents';
export * from './variable-names';
