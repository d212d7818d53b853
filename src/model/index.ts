/** What every platform is read into, and what rules, `explain`, `diff` and the writer work on. */
export * from './comparison';
export * from './evaluate';
export * from './no-proxy-list';
export * from './setting';
export * from './platform';
export * from './route';
export * from './topology';
