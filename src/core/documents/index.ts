/** Parsed documents: places in them, references between them, and what is wrong with them. */
export * from './annotations';
export * from './manifest';
export * from './diagnostic';
export * from './inventory';
export * from './nesting';
