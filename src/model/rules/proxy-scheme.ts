import { type Rule, urlFields } from '..';
import type { Problem } from '../../core/documents';
import { portOf, showUrl, splitProxyUrl } from '../../core/network';

const PLAIN_PORTS = [80, 800, 3128, 8000, 8080, 8118, 8888];

export const proxyScheme: Rule = {
  id: 'proxy-scheme',
  summary:
    "A proxy URL starts with https:// on a plain proxy's port. The scheme says how to talk to the proxy, not what it carries.",
  remedy: 'Use http://, unless the proxy really speaks TLS on that port.',
  judgesParts: true,
  check: (topology) =>
    topology.settings.flatMap((setting) =>
      urlFields(setting).flatMap(({ value, place }): Problem[] => {
        const url = splitProxyUrl(value);
        if (url.scheme !== 'https') return [];
        const plain = splitProxyUrl(setting.httpProxy?.value ?? '');
        const samePort = plain.scheme === 'http' && plain.host === url.host && portOf(plain) === portOf(url);
        if (!samePort && !PLAIN_PORTS.includes(portOf(url))) return [];
        const rewrite = (text: string): string => text.replace(/https:\/\//i, 'http://');
        const message = `${showUrl(value)} makes clients speak TLS to the proxy itself, on ${samePort ? 'the port that its http:// URL uses' : "a plain proxy's port"}. That is rarely meant, and then every request fails.`;
        const isSure = samePort && topology.role === 'cluster' && place.text === undefined;
        const edits = isSure ? [{ kind: 'rewrite', place, rewrite } as const] : undefined;
        return [{ severity: 'warning', message, fix: `Write ${rewrite(showUrl(value))}.`, place, edits }];
      }),
    ),
};
