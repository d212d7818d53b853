/** The proxy variables, and the systemd files that set them. */
export * from './dialect';
export * from './variables';
export * from './shell';
export * from './systemd';
export * from './loader';
