/** An imported cluster whose URLs are in a Secret, which is not among its objects. */

import { Manifest, Place, Diagnostic, untilAcknowledged } from '../../core/documents';
import { originOf } from '../../core/network';
import { stringsIn, stringAt, setAt } from '../../core/values';
import { ProxyRequest } from '../../model/writing';
import { ImportRecord } from './record';
import { GONE, editTexts } from './texts';

function referencesTo(name: string, objects: readonly Manifest[]): Place[] {
  return objects.flatMap((object) =>
    stringsIn(object).flatMap(([path, text]) =>
      text === name && path.slice(-3).join() === 'contentFrom,secret,name' ? { object, path } : [],
    ),
  );
}

/** Has its files read from the Secret that is declared now, or takes them out so that the declared URLs are written. */
export function replaceSecret(
  objects: readonly Manifest[],
  record: ImportRecord,
  request?: ProxyRequest,
): Diagnostic[] {
  const { secretName, proxies } = record;
  const credentials = request?.credentials;
  if (secretName === undefined) return [];
  if (request && credentials?.kind === 'secret' && credentials.secretName === secretName) {
    const hasMoved = [request.httpProxy, request.httpsProxy].some(
      (url) => !proxies.map(originOf).includes(originOf(url)),
    );
    if (!hasMoved || credentials.revision !== undefined) return [];
    const message = `The proxy's address changes, but nodes read its URLs from the Secret ${secretName}, and only when they first boot.`;
    const fix = 'Write the new URLs into that Secret. Then set credentials.revision, which replaces the nodes.';
    const about = { rule: 'old-setting', id: 'secret', data: { secretName }, message, fix };
    return [untilAcknowledged({ ...about, severity: 'error', prop: ['proxy', 'httpProxy'] })];
  }
  for (const { object, path } of referencesTo(secretName, objects)) {
    const file = stringAt(object, [...path.slice(0, -3), 'path']) ?? '';
    // The same Secret may hold other files.
    if (!/proxy|\.service\.d\/|\/default\/|environment|\.env$/i.test(file)) continue;
    if (credentials?.kind === 'secret') {
      setAt(object, path, credentials.secretName);
      continue;
    }
    setAt(object, path, GONE);
    const isItsLine = (line: string): boolean => line.trim().replace('=-', '=') === `EnvironmentFile=${file}`;
    editTexts([object], ({ value }) => value.replace(/^.*\n?/gm, (line) => (isItsLine(line) ? '' : line)));
  }
  return [];
}
