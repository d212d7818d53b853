/** Takes old CAs out of a cluster's objects. */

import { Certificate, parsePem, toPem } from '../../core/certificates';
import { Diagnostic, isSameField, Manifest, Place } from '../../core/documents';
import { quote, setAt, shortHash, stringAt, valueAt } from '../../core/values';
import { inlineTrust, notYetTrusted, Trust } from '../../model';
import { fileNameOf } from '../../model/reading';
import { cannotRewrite, editTexts, GONE, Text, textsIn } from './texts';

const BLOCK = /([ \t]*)-----BEGIN CERTIFICATE-----[^-]*-----END CERTIFICATE-----(?:[ \t\r]*\n)?/g;

function certificateIn(block: string): Certificate | undefined {
  return parsePem(block.replaceAll('\\n', '\n')).certificates[0];
}

/** Whether a command or another file names a file, and would fail without it. */
function isNamed({ object, path }: Place, texts: readonly Text[]): boolean {
  const file = fileNameOf({ object, path });
  const isUser = ({ place, value }: Text): boolean => place.path.at(-1) !== 'path' && value.includes(file);
  return file.startsWith('/') && texts.filter(({ place }) => place.object === object).some(isUser);
}

/** Only a change of the cluster's own object rolls its nodes, so where the holder's name is fixed, the key changes. */
function renameKey({ place, holder, key, pem }: Trust): void {
  const text = pem && stringAt(holder, pem.place.path);
  if (!holder || !text || stringAt(place.object, [...place.path, 'name']) !== key) return;
  setAt(place.object, [...place.path, 'name'], `ca-${shortHash(text)}`);
  setAt(holder, pem.place.path, GONE);
  setAt(holder, pem.place.path.with(-1, `ca-${shortHash(text)}`), text);
}

/**
 * `imported` are the fingerprints that were declared. The platform writes new CAs into its own places. Any other that
 * holds an imported one, such as a registry's `ca.crt`, gets them here.
 */
export function replaceCertificates(
  objects: readonly Manifest[],
  trust: readonly Trust[],
  imported: readonly string[],
  declared: readonly Certificate[],
): void {
  const wasImported = (each?: Certificate): boolean => imported.includes(each?.fingerprint ?? '');
  const isOld = (each?: Certificate): boolean =>
    wasImported(each) && !declared.some(({ fingerprint }) => fingerprint === each?.fingerprint);
  const added = declared.filter((each) => !wasImported(each));
  if (added.length === 0 && declared.length === imported.length) return;

  const texts = textsIn(objects);
  const edited: Trust[] = [];
  editTexts(objects, (text) => {
    const { value, place } = text;
    const blocks = [...value.matchAll(BLOCK)];
    const held = blocks.flatMap(([block]) => certificateIn(block) ?? []);
    if (!held.some(wasImported) || text.isScript || blocks.some(([block]) => block.includes('\\n'))) return value;
    const own = trust.filter(({ pem }) => isSameField(place, pem?.place));
    const isEmptied = held.every(isOld);
    const isOwn = own.length > 0 && !(isEmptied && isNamed(place, texts));
    const fresh = isOwn ? [] : notYetTrusted(isEmptied ? declared : added, inlineTrust({ value, place }));
    if (!isOwn && isEmptied && fresh.length === 0) return value;
    if (held.some(isOld)) edited.push(...own);
    if (isOwn && isEmptied) return '';
    const last = blocks.at(-1)?.index;
    const rewritten = (block: string, indent: string, at: number): string => {
      const more = at === last ? toPem(fresh).replace(/^(?=.)/gm, indent) : '';
      return (isOld(certificateIn(block)) ? '' : more ? block.replace(/\n?$/, '\n') : block) + more;
    };
    return value.replace(BLOCK, rewritten);
  });
  for (const each of edited) {
    if (each.pem && valueAt(each.pem.place.object, each.pem.place.path) === GONE)
      setAt(each.place.object, each.place.path, GONE);
    else renameKey(each);
  }
}

export function certificatesLeft(text: Text, fingerprints: readonly string[]): Diagnostic[] {
  const held = (text.value.match(BLOCK) ?? []).flatMap((block) => certificateIn(block) ?? []);
  return held
    .filter(({ fingerprint }) => fingerprints.includes(fingerprint))
    .map(({ name, fingerprint }) => {
      const message = `The CA ${quote(name)} is no longer declared, but it is also here, where it cannot be removed automatically.`;
      const fix = 'Remove it here, or declare it in additionalTrustedCa.';
      return cannotRewrite(text, '-----BEGIN', { id: 'ca', data: { ca: fingerprint }, message, fix });
    });
}
