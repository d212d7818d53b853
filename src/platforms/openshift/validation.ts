/**
 * What OpenShift accepts as a proxy: the network operator's pkg/controller/proxyconfig/validation.go and the
 * installer's pkg/types/validation/installconfig.go, on top of Go's url.ParseRequestURI.
 */
import type { Edit, Place, Problem } from '../../core/documents';
import {
  isPort,
  parseCidr,
  parseEntry,
  parseIp,
  parseRange,
  showUrl,
  splitHostPort,
  splitProxyUrl,
} from '../../core/network';
import { groupBy, hasPlaceholder, memoize, type Message, quote, unique } from '../../core/values';
import { meantBy, replacePiece, rewritePieces } from '../../model/no-proxy-list';
import {
  piecesWhere,
  isActive,
  type ListField,
  piecesOf,
  placeOfPiece,
  type ProxySetting,
  urlFields,
} from '../../model/setting';
import { isVirtual, type Network, networkAround } from '../../model/topology';

const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;
const ENCODE_LOGIN: Message = {
  message: 'its login is not percent-encoded',
  fix: 'Percent-encode the user name and the password.',
};

function hostFault(hostPort: string, checksPort: boolean): Message | undefined {
  const [, host, port] =
    (hostPort.startsWith('[') ? /^(\[.*\])(?::(\d*))?$/s : /^([^:]*|.*(?=:\d*$))(?::(\d*))?$/s).exec(hostPort) ?? [];
  if (host === undefined || (checksPort && port && !isPort(String(Number(port))))) {
    return { message: 'its port is not valid', fix: 'End it with a port from 1 to 65535.' };
  }
  const plain = host.replace(/%(25|[89a-f][0-9a-f])/gi, '');
  return /^[\w.~!$&'()*+,;=:[\]<>"\u0080-\uffff-]*$/.test(plain)
    ? undefined
    : { message: 'its host is not valid', fix: 'Remove spaces and other stray characters.' };
}

/** The fault's message is a clause. */
export function urlRejection(url: string, schemes: readonly string[], checksPort: boolean): Message | undefined {
  const [, scheme = '', rest = ''] = /^([a-z][a-z0-9+.-]*):([^?]*)/i.exec(url) ?? [];
  if (!schemes.includes(scheme.toLowerCase())) {
    const message = `it does not start with ${schemes.map((name) => `${name}://`).join(' or ')}`;
    return { message, fix: 'Start it with http://.' };
  }
  if (/[^ -~\u0080-\uffff]/.test(url))
    return { message: 'it holds a control character or a line break', fix: 'Remove it.' };
  if (!rest.startsWith('/')) return undefined;
  const [, authority = '', path = ''] = /^(?:\/\/([^/]*))?(.*)$/s.exec(rest) ?? [];
  const at = authority.lastIndexOf('@');
  const userinfo = authority.slice(0, Math.max(at, 0));
  const fault = hostFault(authority.slice(at + 1), checksPort);
  if (fault) return at < 0 && url.includes('@') ? ENCODE_LOGIN : fault;
  if (!/^[\w.~:!$&'()*+,;=%@-]*$/.test(userinfo) || BAD_ESCAPE.test(userinfo)) return ENCODE_LOGIN;
  return BAD_ESCAPE.test(path) ? { message: 'its path has a stray %', fix: 'End it after the port.' } : undefined;
}

/** For one piece of the list, trimmed. */
export const acceptsEntry = memoize((entry): boolean => {
  if (parseIp(entry) ?? parseCidr(entry)) return true;
  const name = entry.replace(/^\./, '').replace(/\.$/, '');
  return name.length <= 253 && name.split('.').every((label) => /^[a-z0-9]([a-z0-9-]*[a-z0-9])?$/.test(label));
});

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
  return piecesWhere(list, (entry) => !acceptsEntry(entry)).map((entry) => {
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

const WHO = 'The assisted installer';

/** govalidator's IsDNSName, which unlike OpenShift takes capitals and underscores. */
const NAME = /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/;

function entryRejections(list: ListField): Problem[] {
  // A * anywhere skips the whole check.
  if (list.text.includes('*')) return [];
  if (list.items && list.text !== '') return listRejections(WHO, list);
  const pieces = piecesOf(list);
  const isValid = (piece: string): unknown => parseRange(piece) ?? NAME.test(piece.replace(/^\./, ''));
  const invalid = pieces.find((piece) => !isValid(piece));
  const repeated = [...groupBy(pieces, (piece) => piece)].find(
    ([piece, { length }]) => length > 1 && isValid(piece),
  )?.[0];
  const problems: Problem[] = [];
  if (invalid !== undefined) {
    const message = `${WHO} rejects ${invalid ? `the entry ${quote(showUrl(invalid))}` : 'an empty entry'}: it takes only addresses, CIDRs and names, between commas and without spaces.`;
    const edits = replacePiece(list, invalid, meantBy(invalid));
    problems.push(
      rejection(placeOfPiece(list, invalid), message, fixFor(showUrl(invalid.trim()), meantBy(invalid)), edits),
    );
  }
  if (repeated !== undefined) {
    const message = `${WHO} rejects a list that has ${quote(repeated)} twice.`;
    problems.push(rejection(placeOfPiece(list, repeated), message, 'Remove one.', rewritePieces(list, unique)));
  }
  return problems;
}

/** pkg/validations/validations.go of openshift/assisted-service. */
export function assistedRejections(setting: ProxySetting): Problem[] {
  const urls = urlRejections(WHO, setting, (url, schemes) => urlRejection(url, schemes, true));
  return [...urls, ...entryRejections(setting.noProxy)];
}
