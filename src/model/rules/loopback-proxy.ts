import { isOnLoopback, type Rule, urlFields } from '..';
import type { Problem } from '../../core/documents';
import { showUrl } from '../../core/network';

const OWN_NODE = {
  is: 'each node itself, so nothing answers unless every node runs a proxy',
  severity: 'warning',
} as const;

export const loopbackProxy: Rule = {
  id: 'loopback-proxy',
  summary: 'A pod, a container or a node is given a proxy on loopback, which there is itself and not your machine.',
  remedy: 'Use an address of the proxy that can be reached from there.',
  judgesParts: true,
  check: ({ role, settings }) =>
    settings.flatMap((setting): Problem[] => {
      const { loopback = role === 'cluster' ? OWN_NODE : undefined } = setting;
      const url = loopback && urlFields(setting).find(isOnLoopback);
      if (!url) return [];
      const message = `The proxy ${showUrl(url.value)} is on loopback, which is ${loopback.is}.`;
      return [{ severity: loopback.severity, message, fix: loopbackProxy.remedy, place: url.place }];
    }),
};
