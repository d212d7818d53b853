/** Addresses, host names, entries of a list, and proxy URLs. */
export * from './address';
export * from './destination';
export * from './entry';
export * from './host';
export * from './proxy-url';
