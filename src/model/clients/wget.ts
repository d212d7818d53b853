import { anyEntry, type ClientModel, matchesDomainEntry, PROXY } from './model';

export const wget: ClientModel = {
  name: 'GNU Wget',
  variables: { http: ['http_proxy'], https: ['https_proxy'], list: ['no_proxy'] },
  // Empty entries count, so a stray comma matches every host with a final dot.
  compile: (noProxy) =>
    anyEntry(noProxy === '' ? [] : noProxy.split(/,\s*/), (entry, { host }) => matchesDomainEntry(host, entry)),
};

export const busyboxWget: ClientModel = {
  name: 'BusyBox wget',
  variables: { http: ['http_proxy'], https: ['http_proxy'], list: [] },
  compile: () => () => PROXY,
};
