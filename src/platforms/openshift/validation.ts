/**
 * What OpenShift accepts as a proxy: the network operator's pkg/controller/proxyconfig/validation.go and the
 * installer's pkg/types/validation/installconfig.go, on top of Go's url.ParseRequestURI.
 */
import { isPort, parseCidr, parseIp } from '../../core/network';
import { type Message, memoize } from '../../core/values';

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
