/** Why OpenShift's network operator, or its installer, refuses a proxy block. */
import type { Edit, Place, Problem } from '../../core/documents';
import { parseEntry, showUrl, splitHostPort, splitProxyUrl } from '../../core/network';
import { type Message, hasPlaceholder, quote } from '../../core/values';
import { meantBy, replacePiece, rewritePieces } from '../../model/no-proxy-list';
import {
  faultyPieces,
  isActive,
  type ListField,
  piecesOf,
  placeOfPiece,
  type ProxySetting,
  urlFields,
} from '../../model/setting';
import { isVirtual, type Network, networkAround } from '../../model/topology';
import { acceptsEntry, urlRejection } from './validation';

export function fixFor(entry: string, meant: readonly string[] | undefined): string {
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

export function rejection(place: Place, message: string, fix: string, edits?: readonly Edit[]): Problem {
  return { severity: 'error', message, fix, place, edits };
}

export function listRejections(who: string, list: ListField): Problem[] {
  if (list.text === '*') return [];
  if (list.items && list.text !== '')
    return [
      rejection(list.place, `${who} takes noProxy as one string, not as a list.`, 'Join the entries with commas.'),
    ];
  return faultyPieces(list, (entry) => !acceptsEntry(entry)).map((entry) => {
    const meant = meantBy(entry);
    const message = `${who} rejects the whole proxy for ${entry ? `the entry ${quote(showUrl(entry))}` : 'an empty entry'}: it takes only addresses, CIDRs and lower-case names, between commas.`;
    const edits = replacePiece(list, entry, meant?.every(acceptsEntry) ? meant : undefined);
    return rejection(placeOfPiece(list, entry), message, fixFor(showUrl(entry), meant), edits);
  });
}

type UrlCheck = (url: string, schemes: string[]) => Message | undefined;

export function urlRejections(who: string, setting: ProxySetting, faultOf: UrlCheck): Problem[] {
  return urlFields(setting).flatMap((url) => {
    const fault =
      !hasPlaceholder(url.value) && faultOf(url.value, url === setting.httpProxy ? ['http'] : ['http', 'https']);
    if (!fault) return [];
    const message = `${who} rejects the ${url.place.path.at(-1)} ${quote(showUrl(url.value))}: ${fault.message}.`;
    return rejection(url.place, message, fault.fix);
  });
}

function blockRejections(who: string, setting: ProxySetting, faultOf: UrlCheck): Problem[] {
  const { noProxy } = setting;
  const fix = 'Set httpProxy and httpsProxy, or remove the block.';
  const noUrl = isActive(setting)
    ? []
    : [{ ...rejection(noProxy.place, `${who} rejects a proxy block without a URL.`, fix), isAbsence: true }];
  return [...noUrl, ...urlRejections(who, setting, faultOf), ...listRejections(who, noProxy)];
}

export function operatorRejections(setting: ProxySetting): Problem[] {
  if (!isActive(setting) && setting.noProxy.text === '') return [];
  return blockRejections("OpenShift's network operator", setting, (url, schemes) => urlRejection(url, schemes, true));
}

export function installerRejections(setting: ProxySetting, networks: readonly Network[]): Problem[] {
  const who = 'The OpenShift installer';
  const problems = blockRejections(who, setting, (url, schemes) => {
    const inside = networkAround(splitProxyUrl(url).host, networks.filter(isVirtual));
    const message = `its address lies in the cluster's own network ${inside?.cidr.text}`;
    return (
      urlRejection(url, schemes, false) ?? (inside && { message, fix: 'Choose networks that leave the proxy out.' })
    );
  });
  const list = setting.noProxy;
  const spaced = list.items ? undefined : piecesOf(list).find((piece) => piece.includes(' '));
  if (spaced === undefined) return problems;
  const message = `${who} rejects a noProxy with a space, as in ${quote(showUrl(spaced))}.`;
  const edits = rewritePieces(list, (each) => each.map((piece) => piece.trim()));
  return [...problems, rejection(placeOfPiece(list, spaced), message, 'Remove every space.', edits)];
}
