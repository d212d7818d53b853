import type { Diagnostic } from '../../core/documents';
import { TEMPLATE_NAME } from '../../core/environment';
import { type Budget, loadYaml, rangesOfDocuments } from '../../core/values';
import {
  type Format,
  isFleet,
  losesBytes,
  positionAt,
  type Source,
  type SourceDocument,
  UNDECODABLE,
  unreadableAt,
} from '../source';
import { type FaultAt, parseFault, valueFault } from './faults';

/** A file with more broken documents than this is not YAML at all. */
const MAX_FAULTS = 20;

/** A syntax tree takes about a hundred times its text. */
const LARGEST_SEARCHED = 512 * 1024;

/** Kubernetes takes the last of two equal keys. A fleet file is ours, and there it is a mistake. */
function loadAsKubernetes(text: string): Pick<SourceDocument, 'value' | 'repeatsKeys'> {
  try {
    return { value: loadYaml(text, { uniqueKeys: true }) };
  } catch (error) {
    const value = loadYaml(text);
    if (isFleet(value)) throw error;
    return { value, repeatsKeys: true };
  }
}

function parseDocument(source: Source, text: string, budget: Budget): Partial<SourceDocument> & { fault?: FaultAt } {
  let loaded;
  try {
    loaded = loadAsKubernetes(text);
  } catch (error) {
    return { fault: parseFault(text, error) };
  }
  const tooLarge = budget.takeExpansion(loaded.value, text);
  if (tooLarge) return { fault: { ...tooLarge, isWholeFile: true, offset: 0 } };
  // Any value of a fleet file may end up in the output.
  if (isFleet(loaded.value) && losesBytes(source, loaded.value))
    return { fault: { ...UNDECODABLE, offset: text.indexOf('\ufffd') } };
  return { ...loaded, fault: valueFault(text, loaded.value) };
}

const parse: Format['parse'] = (source, budget) => {
  const documents: SourceDocument[] = [];
  const unreadable: Diagnostic[] = [];
  for (const [offset, end] of rangesOfDocuments(source.text)) {
    if (unreadable.length >= MAX_FAULTS) break;
    const text = source.text.slice(offset, end);
    const { value, repeatsKeys, fault } = parseDocument(source, text, budget);
    if (fault)
      unreadable.push(unreadableAt({ file: source.name, line: positionAt(source, offset + fault.offset).line }, fault));
    else if (value != null) documents.push({ source, offset, text, value, repeatsKeys });
    if (fault?.isWholeFile) return { documents: [], unreadable };
  }
  return { documents, unreadable };
};

/* eslint-disable @typescript-eslint/no-require-imports -- the parser that knows positions is slow to load, and seldom needed */
export const yaml: Format = {
  files: /\.(ya?ml|json)$|(^|[/\\])Kustomization$/i,
  claims: (name, text) =>
    !TEMPLATE_NAME.test(name) && /^(#cloud-config|(#.*\r?\n|---\r?\n)*apiVersion: )/.test(text.slice(0, 4096)),
  parse,
  lostSettingIn: (text) =>
    text.length > LARGEST_SEARCHED ? undefined : (require('./locate') as typeof import('./locate')).lostSettingIn(text),
  offsetOf: (...given) => (require('./locate') as typeof import('./locate')).offsetOf(...given),
  rewrite: (...given) => (require('./rewrite') as typeof import('./rewrite')).rewriteDocument(...given),
};
