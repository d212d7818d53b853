/** CA bundles: reading them, comparing them, and the forms that clients want them in. */
export * from './ca-bundle';
export * from './ca-file';
export * from './java-trust-store';
export * from './pem';
export * from './trust-stores';
