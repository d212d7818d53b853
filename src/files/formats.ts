import { TEXT_FILE } from '../core/documents';
import { dialectOf } from '../core/environment';
import { stringAt } from '../core/values';
import { type Format, indexOfPart } from './source';
import { yaml } from './yaml';

/** Units, env files and scripts. Each is one document that holds its text, as a file within a manifest does. */
const textFile: Format = {
  files:
    /\.(sh|bash|service)$|(^|[\\/])(squid\.conf|containerd[\\/]config\.toml|crio\.conf|(ca-certificates|anchors)[\\/][^\\/]+\.(crt|pem))$/i,
  claims: (name, text) => dialectOf(name, text) !== undefined,
  parse(source) {
    const { name: path, text } = source;
    const value = { kind: TEXT_FILE, path, content: text };
    return { documents: [{ source, offset: 0, text, value }], unreadable: [] };
  },
  offsetOf: ({ document }, _, part = {}) => indexOfPart(document.text, part),
  rewrite: (_, [change]) => stringAt(change?.after, ['content']),
};

/** A file that is named, and that none of them claims, is read as YAML. So is standard input. */
export const FILE_FORMATS: readonly Format[] = [yaml, textFile];
