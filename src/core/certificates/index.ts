/** CA bundles: reading them, comparing them, and the forms that clients want them in. */
export * from './ca-bundle';
export * from './trust-stores';
export * from './pem';
