import type { Field, Problem } from '../core/documents';
import { contains, parseEntry, parseIp, showUrl, splitHostPort, splitProxyUrl } from '../core/network';
import { hasPlaceholder, quote } from '../core/values';
import { faultyPieces, isActive, piecesOf, placeOfPiece, type ProxySetting, type Rule, type Topology } from '../model';
import { acceptsEntry, urlRejection } from '../platforms/shared/openshift-validation';
import { meantBy, replacePiece, rewritePieces } from './list-edits';

function judge({ validator }: ProxySetting): string {
  return validator === 'installer' ? 'The OpenShift installer' : "OpenShift's network operator";
}

export function isRejectedUrl(setting: ProxySetting, url: Field): boolean {
  return setting.validator !== undefined && urlProblems(setting, url, []).length > 0;
}

function urlProblems(setting: ProxySetting, url: Field | undefined, networks: Topology['networks']): Problem[] {
  if (!url || hasPlaceholder(url.value)) return [];
  const installer = setting.validator === 'installer';
  const ip = parseIp(splitProxyUrl(url.value).host);
  const inside =
    installer && ip ? networks.find(({ role, cidr }) => role !== 'machines' && contains(cidr, ip)) : undefined;
  const fault =
    urlRejection(url.value, url === setting.httpProxy ? ['http'] : ['http', 'https'], !installer) ??
    (inside && {
      message: `its address lies in the cluster's own network ${inside.cidr.text}`,
      fix: 'Choose networks that leave the proxy out.',
    });
  if (!fault) return [];
  const name = String(url.place.path.at(-1));
  return [
    {
      severity: 'error',
      message: `${judge(setting)} rejects the ${name} ${quote(showUrl(url.value))}: ${fault.message}.`,
      fix: fault.fix,
      place: url.place,
    },
  ];
}

function fixFor(entry: string, meant: readonly string[] | undefined): string {
  if (entry === '') return 'Remove the stray comma.';
  if (entry === '*') return 'Remove it, or make it the whole value.';
  if (meant?.every(acceptsEntry)) return `Write ${meant.join(',')}.`;
  const parsed = parseEntry(entry);
  if (typeof parsed !== 'string') return parsed.fix;
  const { host, port } = splitHostPort(parsed);
  return port
    ? `Write ${host}, which covers all its ports.`
    : 'List its address, or a parent domain without an underscore.';
}

function listProblems(setting: ProxySetting): Problem[] {
  const { noProxy } = setting;
  if (noProxy.text === '*') return [];
  if (noProxy.items && noProxy.text !== '') {
    return [
      {
        severity: 'error',
        message: `${judge(setting)} takes noProxy as one string, not as a list.`,
        fix: 'Join the entries with commas.',
        place: noProxy.place,
      },
    ];
  }
  const problems = faultyPieces(noProxy, (entry) => !acceptsEntry(entry)).map((entry): Problem => {
    const meant = meantBy(entry);
    return {
      severity: 'error',
      message: `${judge(setting)} rejects the whole proxy for ${entry ? `the entry ${quote(showUrl(entry))}` : 'an empty entry'}: it takes only addresses, CIDRs and lower-case names, between commas.`,
      fix: fixFor(showUrl(entry), meant),
      place: placeOfPiece(noProxy, entry),
      edits: replacePiece(noProxy, entry, meant?.every(acceptsEntry) ? meant : undefined),
    };
  });
  const spaced = setting.validator === 'installer' ? piecesOf(noProxy).find((piece) => piece.includes(' ')) : undefined;
  if (spaced === undefined) return problems;
  const edits = rewritePieces(noProxy, (each) => each.map((piece) => piece.trim()));
  return [
    ...problems,
    {
      severity: 'error',
      message: `${judge(setting)} rejects a noProxy with a space, as in ${quote(showUrl(spaced))}.`,
      fix: 'Remove every space.',
      place: placeOfPiece(noProxy, spaced),
      edits,
    },
  ];
}

export const rejectedByPlatform: Rule = {
  id: 'rejected-by-platform',
  summary:
    "OpenShift's network operator or installer refuses the proxy. In a hosted cluster that shows only after creation.",
  remedy:
    'Use http:// URLs, and only addresses, CIDRs and lower-case names between commas: no wildcard, port or empty entry.',
  check: (topology) =>
    topology.settings.flatMap((setting): Problem[] => {
      if (!setting.validator) return [];
      const noUrl: Problem = {
        severity: 'error',
        message: `${judge(setting)} rejects a proxy block without a URL.`,
        fix: 'Set httpProxy and httpsProxy, or remove the block.',
        place: setting.noProxy.place,
      };
      return [
        ...(isActive(setting) ? [] : [noUrl]),
        ...urlProblems(setting, setting.httpProxy, topology.networks),
        ...urlProblems(setting, setting.httpsProxy, topology.networks),
        ...listProblems(setting),
      ];
    }),
};
