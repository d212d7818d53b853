/** The answer to `explain --url`, which stands before the tables. */
import { showUrl } from '../core/network';
import { groupBy, series } from '../core/values';
import { decisionsFor } from '../egress/log/decide';
import { nameAll } from '../egress/names';
import { gapsIn, isProxied, type PlatformTopology } from '../model';
import type { Target } from '../model/clients/model';
import type { ClientRow } from '.';

const WAYS: Readonly<Record<string, string>> = {
  direct: 'goes direct',
  proxy: 'goes through the proxy',
  error: 'fails',
  unknown: 'goes a way that is not known',
};

export function verdictOnClients({ host }: Target, rows: readonly ClientRow[]): string {
  const ways = [...groupBy(rows, ({ route }) => route)].sort(([, a], [, b]) => a.length - b.length);
  const clauses = ways.map(([way, own], index) => {
    const rest = ways.length === 1 ? 'every client' : 'the others';
    return `${WAYS[way]} for ${index === ways.length - 1 ? rest : series(own.map(({ client }) => client))}`;
  });
  return `${host} ${clauses.join(', and ')}.`;
}

/** For the clients that each list really has. */
export function verdictsOnHost(target: Target, topologies: readonly PlatformTopology[]): string[] {
  const decisions = topologies.flatMap((topology) => decisionsFor(target, [topology]));
  const byWay = groupBy(
    decisions,
    ({ goes, entry, mustGoDirect }) =>
      `${WAYS[goes]}${entry ? `, by the entry ${showUrl(entry)},` : ''}${goes === 'proxy' && mustGoDirect ? ', though it must go direct,' : ''}`,
  );
  const sentences = [...byWay].map(
    ([way, own]) => `${target.host} ${way} in ${nameAll(own.map(({ owner }) => owner))}.`,
  );
  const without = topologies.filter((each) => !isProxied(each) && gapsIn(each).length === 0);
  return [
    ...sentences,
    ...(without.length > 0 ? [`${target.host} goes direct in ${nameAll(without)}, with no proxy.`] : []),
  ];
}
