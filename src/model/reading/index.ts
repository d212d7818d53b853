/** The pieces that a platform's reader is built from. */
export * from './addresses';
export * from './block';
export * from './effects';
export * from './environment';
export * from './java';
export * from './routes';
export * from './stored-text';
export * from './units';
