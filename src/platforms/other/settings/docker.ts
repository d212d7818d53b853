/** Docker's two JSON files, which spell one block in two ways. */
import { Diagnostic, type Inventory, type Manifest, nestingOf } from '../../../core/documents';
import { mapAt } from '../../../core/values';
import { fileNameOf } from '../../../model/reading';
import { meaningOf } from './names';

export function dockerSlips(object: Manifest, inventory: Inventory): Diagnostic[] {
  const holder = nestingOf(object)?.holder;
  const file = holder ? fileNameOf(holder) : (inventory.sourceOf(object).file ?? '');
  const keys = Object.keys(mapAt(object, ['proxies']));
  const slip = (id: string, key: string | undefined, message: string, fix: string): Diagnostic[] =>
    key === undefined
      ? []
      : [{ rule: 'file-syntax', id, severity: 'warning', message, fix, place: { object, path: ['proxies', key] } }];
  if (/daemon\.json$/.test(file))
    return slip(
      'client-keys-in-daemon-json',
      keys.find((key) => !/^(https?|no)-proxy$/.test(key)),
      "This is how the client's config.json spells a proxy. dockerd does not take it, so its pulls get none.",
      'Write http-proxy, https-proxy and no-proxy directly under proxies.',
    );
  if (!/(^|[/\\])config\.json$/.test(file)) return [];
  return slip(
    'daemon-keys-in-config-json',
    keys.find(
      (key) => meaningOf(key) ?? Object.keys(mapAt(object, ['proxies', key])).some((inner) => inner.includes('-')),
    ),
    "This is how daemon.json spells a proxy. Docker's client does not take it, so containers get none.",
    'Write httpProxy, httpsProxy and noProxy under proxies.default.',
  );
}
