/**
 * What OpenShift accepts as a proxy: the network operator's pkg/controller/proxyconfig/validation.go and the
 * installer's pkg/types/validation/installconfig.go, on top of Go's url.ParseRequestURI.
 */
import { type Edit, isObjectName, type Problem } from '../../core/documents';
import { parseCidr, parseIp, parseRange } from '../../core/network/address';
import { parseEntry } from '../../core/network/entry';
import { isPort, splitHostPort } from '../../core/network/host';
import { showUrl, splitProxyUrl } from '../../core/network/proxy-url';
import { groupBy, hasPlaceholder, memoize, type Message, quote, unique } from '../../core/values';
import { meantBy, replacePiece, rewritePieces } from '../../model/no-proxy-list';
import { type BlockShape, USUAL_BLOCK } from '../../model/reading';
import { isActive, piecesOf, piecesWhere, placeOfPiece, type ProxySetting, urlFields } from '../../model/setting';
import { isVirtual, type Network, networkAround } from '../../model/topology';

const BAD_ESCAPE = /%(?![0-9a-f]{2})/i;

/** Each is a clause and its fix, by its id. */
const URL_ERRORS = {
  'url-control-character': ['it holds a control character or a line break', 'Remove it.'],
  'url-login': ['its login is not percent-encoded', 'Percent-encode the user name and the password.'],
  'url-host': ['its host is not valid', 'Remove spaces and other stray characters.'],
  'url-port': ['its port is not valid', 'End it with a port from 1 to 65535.'],
  'url-path': ['its path has a stray %', 'End it after the port.'],
} as const;

/** `rest` lies between the scheme and the query. */
function validateRequestUri(url: string, rest: string, checksPort: boolean): keyof typeof URL_ERRORS | undefined {
  if (/[^ -~\u0080-\uffff]/.test(url)) return 'url-control-character';
  if (!rest.startsWith('/')) return undefined;
  const [, userinfo, hostPort = '', path = ''] = /^(?:\/\/(?:([^/]*)@)?([^/]*))?(.*)$/s.exec(rest) ?? [];
  const [, host, port] =
    (hostPort.startsWith('[') ? /^(\[.*\])(?::(\d*))?$/s : /^([^:]*|.*(?=:\d*$))(?::(\d*))?$/s).exec(hostPort) ?? [];
  // A slash or a question mark in the login has ended the host early.
  const isCutLogin = userinfo === undefined && url.includes('@');
  if (host === undefined || (checksPort && port && !isPort(String(Number(port)))))
    return isCutLogin ? 'url-login' : 'url-port';
  const plain = host.replace(/%(25|[89a-f][0-9a-f])/gi, '');
  if (!/^[\w.~!$&'()*+,;=:[\]<>"\u0080-\uffff-]*$/.test(plain)) return isCutLogin ? 'url-login' : 'url-host';
  if (userinfo && (!/^[\w.~:!$&'()*+,;=%@-]*$/.test(userinfo) || BAD_ESCAPE.test(userinfo))) return 'url-login';
  return BAD_ESCAPE.test(path) ? 'url-path' : undefined;
}

/** The message is a clause. */
export function urlRejection(url: string, schemes: readonly string[], checksPort = true): Message | undefined {
  const [, scheme = '', rest = ''] = /^([a-z][a-z0-9+.-]*):([^?]*)/i.exec(url) ?? [];
  if (!schemes.includes(scheme.toLowerCase())) {
    const message = `it does not start with ${schemes.map((name) => `${name}://`).join(' or ')}`;
    return { id: 'url-scheme', message, fix: 'Start it with http://.' };
  }
  const id = validateRequestUri(url, rest, checksPort);
  return id && { id, message: URL_ERRORS[id][0], fix: URL_ERRORS[id][1] };
}

/** For one piece of the list, trimmed. */
export const acceptsEntry = memoize((entry): boolean =>
  Boolean(parseIp(entry) ?? parseCidr(entry) ?? isObjectName(entry.replace(/^\./, '').replace(/\.$/, ''))),
);

function fixFor(entry: string, meant: readonly string[] | undefined): string {
  if (entry === '') return 'Remove the stray comma.';
  if (entry === '*') return 'Remove it, or make it the whole value.';
  if (meant?.every(acceptsEntry)) return `Write ${meant.join(',')}.`;
  const parsed = parseEntry(entry);
  if (typeof parsed !== 'string') return parsed.fix;
  const { host, port } = splitHostPort(parsed);
  if (port) return `Write ${host}, which covers all its ports.`;
  return 'List its address, or a parent domain without an underscore.';
}

function describeEntry(entry: string): string {
  return entry ? `the entry ${quote(showUrl(entry))}` : 'an empty entry';
}

function rejectedEntry({ noProxy }: ProxySetting, entry: string, message: Message, edits?: readonly Edit[]): Problem {
  const place = placeOfPiece(noProxy, entry);
  return { ...message, data: { entry: showUrl(entry) }, severity: 'error', place, edits };
}

function listRejections(who: string, setting: ProxySetting): Problem[] {
  const list = setting.noProxy;
  if (list.text === '*') return [];
  if (list.items && list.text !== '') {
    const message = `${who} takes noProxy as one string, not as a list.`;
    return [{ id: 'sequence', severity: 'error', message, fix: 'Join the entries with commas.', place: list.place }];
  }
  return piecesWhere(list, (entry) => !acceptsEntry(entry)).map((entry) => {
    const meant = meantBy(entry);
    const message = `${who} rejects the whole proxy for ${describeEntry(entry)}: it takes only addresses, CIDRs and lower-case names, between commas.`;
    const edits = replacePiece(list, entry, meant?.every(acceptsEntry) ? meant : undefined);
    return rejectedEntry(setting, entry, { id: 'invalid-entry', message, fix: fixFor(showUrl(entry), meant) }, edits);
  });
}

function urlRejections(who: string, setting: ProxySetting, validate = urlRejection): Problem[] {
  return urlFields(setting).flatMap((url) => {
    const { value, place } = url;
    const error = !hasPlaceholder(value) && validate(value, url === setting.httpProxy ? ['http'] : ['http', 'https']);
    if (!error) return [];
    const field = place.path.at(-1);
    const message = `${who} rejects the ${field} ${quote(showUrl(value))}: ${error.message}.`;
    return { ...error, data: { field }, severity: 'error', message, place };
  });
}

function blockRejections(who: string, setting: ProxySetting, validate = urlRejection): Problem[] {
  const ofList = listRejections(who, setting);
  if (isActive(setting)) return [...urlRejections(who, setting, validate), ...ofList];
  const message = `${who} rejects a proxy block without a URL.`;
  const fix = 'Set httpProxy and httpsProxy, or remove the block.';
  return [{ id: 'no-url', severity: 'error', message, fix, place: setting.noProxy.place, isAbsence: true }, ...ofList];
}

function operatorRejections(setting: ProxySetting): Problem[] {
  return isActive(setting) || setting.noProxy.text ? blockRejections("OpenShift's network operator", setting) : [];
}

export function installerRejections(setting: ProxySetting, networks: readonly Network[]): Problem[] {
  const who = 'The OpenShift installer';
  const problems = blockRejections(who, setting, (url, schemes) => {
    const inside = networkAround(splitProxyUrl(url).host, networks.filter(isVirtual));
    const message = `its address is in the cluster's own network ${inside?.cidr.text}`;
    const fix = 'Choose cluster networks that do not contain the proxy.';
    return urlRejection(url, schemes, false) ?? (inside && { id: 'url-in-cluster-network', message, fix });
  });
  const list = setting.noProxy;
  const spaced = list.items ? undefined : piecesOf(list).find((piece) => piece.includes(' '));
  if (spaced === undefined) return problems;
  const message = `${who} rejects a noProxy with a space, as in ${quote(showUrl(spaced))}.`;
  const edits = rewritePieces(list, (each) => each.map((piece) => piece.trim()));
  const place = placeOfPiece(list, spaced);
  return [...problems, { id: 'space-in-list', severity: 'error', message, fix: 'Remove every space.', place, edits }];
}

/** govalidator's IsDNSName, which unlike OpenShift takes capitals and underscores. */
const DNS_NAME = /^\w[\w-]{0,62}(\.\w[\w-]{0,62})*\.?$/;

/** pkg/validations/validations.go of openshift/assisted-service. */
function assistedRejections(setting: ProxySetting): Problem[] {
  const [who, list] = ['The assisted installer', setting.noProxy];
  const problems = urlRejections(who, setting);
  // A * anywhere skips the whole check.
  if (list.text.includes('*')) return problems;
  if (list.items && list.text !== '') return [...problems, ...listRejections(who, setting)];
  const pieces = piecesOf(list);
  const isValid = (piece: string): unknown => parseRange(piece) ?? DNS_NAME.test(piece.replace(/^\./, ''));
  const invalid = pieces.find((piece) => !isValid(piece));
  if (invalid !== undefined) {
    const message = `${who} rejects ${describeEntry(invalid)}: it takes only addresses, CIDRs and names, between commas and without spaces.`;
    const meant = meantBy(invalid);
    const error = { id: 'invalid-entry', message, fix: fixFor(showUrl(invalid.trim()), meant) };
    problems.push(rejectedEntry(setting, invalid, error, replacePiece(list, invalid, meant)));
  }
  const [repeated] = [...groupBy(pieces, String)].find(([piece, { length }]) => length > 1 && isValid(piece)) ?? [];
  if (repeated === undefined) return problems;
  const message = `${who} rejects a noProxy that has ${quote(repeated)} twice.`;
  const error = { id: 'repeated-entry', message, fix: 'Remove one.' };
  return [...problems, rejectedEntry(setting, repeated, error, rewritePieces(list, unique))];
}

export const OPERATOR_BLOCK: BlockShape = { ...USUAL_BLOCK, validate: operatorRejections };
export const ASSISTED_BLOCK: BlockShape = { ...USUAL_BLOCK, validate: assistedRejections };
