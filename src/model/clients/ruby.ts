import { isLoopback, parseIp } from '../../core/network';
import { anyEntry, type ClientModel, DIRECT, inCidr, LOWER_WINS, matchesDomainEntry, onPort } from './model';

/** Ruby also takes `10.0.0.0/255.0.0.0`. */
function withPrefixLength(entry: string): string {
  const [address, netmask = ''] = entry.split('/');
  const bits = parseIp(netmask)?.value.toString(2).padStart(32, '0') ?? '';
  return /^1*0*$/.test(bits) && bits ? `${address}/${bits.lastIndexOf('1') + 1}` : entry;
}

/** Net::HTTP. It also matches a name's resolved address with the list, which a model cannot. */
export const ruby: ClientModel = {
  name: 'Ruby',
  variables: { ...LOWER_WINS, https: LOWER_WINS.http },
  emptyHides: true,
  compile(noProxy) {
    // Colons separate, so an IPv6 entry falls into pieces, each of which is an entry.
    const match = anyEntry(noProxy.match(/[^:,\s]+(:\d+)?/g) ?? [], (entry, target) => {
      const name = /:0+$/.test(entry) ? undefined : onPort(entry, target);
      if (name === undefined) return false;
      return matchesDomainEntry(target.host, name) || inCidr(target.host, withPrefixLength(name));
    });
    return (target) => (isLoopback(target.host) ? DIRECT : match(target));
  },
};
