/** From one file's bytes to its documents, and to what is said of a file that does not parse. */
import type { Diagnostic } from '../core/documents';
import { proxySettingIn, SAMPLE_NAME, TEMPLATE_NAME } from '../core/environment';
import { type Budget, decodeText, encodeText, encodingOf, hasUnmarkedUtf16, UNMARKED_UTF16 } from '../core/values';
import { STDIN } from './disk';
import { FILE_FORMATS } from './formats';
import { type Source, type SourceDocument, unreadableAt } from './source';
import type { WalkedFile } from './walk';
import { yaml } from './yaml';

export interface ParsedFile {
  readonly source: Source;
  readonly documents: readonly SourceDocument[];
  readonly unreadable: readonly Diagnostic[];
  /** Why a file that was only found has no documents, or not all of them, as a clause. */
  readonly unread?: string;
  readonly isTemplate?: boolean;
  /** It was passed over as the input of a test. This is its folder of tests, or its own path. */
  readonly testPath?: string;
}

const AS_TEMPLATE = { unreadable: [], unread: 'it is a template', isTemplate: true };

/** An action of Helm, Jinja, ERB, ytt or Terraform. Cloud-init's own and Actions' are no sign of a template. */
const TEMPLATE = /(?<!\$)\{\{(?! ?(?:ds\.|local_hostname))|\{%|<%|^[ \t]*(#@|[$%]\{)/m;

/** SOPS signs all of a file's values, also those that it leaves readable. */
const SOPS = /^sops_mac=|\bmac"?: *"?ENC\[/m;

/** A manifest or a fleet file is certain to be applied, so it must parse. */
const APPLIED = /^[\s{-]{0,9}["']?apiVersion["']?:|^clusters:/m;

/** A suite of helm-unittest. Its values are never applied, and are compared with a snapshot. */
const CHART_TEST = /^tests:[^]*^[ \t-]+asserts:/m;

function whyNotEditable({ inFolder, isOutside }: WalkedFile, text: string, isLossy: boolean): string | undefined {
  if (isLossy) return 'some of its bytes are not valid in its encoding, and would be lost. Save it as UTF-8';
  if (text.includes('ENC[') && SOPS.test(text)) return 'SOPS could not decrypt it after an edit. Use: sops edit';
  if (isOutside) return 'it is a link to a file outside the folder. Name that file to fix it';
  // A walk checks this folder, as it may be an environment.
  return /^test[\\/]/.test(inFolder ?? '') ? 'it may be the input of a test. Name the file to fix it' : undefined;
}

export function parseSource(source: Source, budget: Budget): ParsedFile {
  const { name, text, format, inFolder, isIncidental } = source;
  const tooMany = budget.takeValues(text);
  if (tooMany) return { source, documents: [], unreadable: isIncidental ? [] : [unreadableAt(name, tooMany)] };
  const parsed = { source, ...format.parse(source, budget) };
  const [fault] = parsed.unreadable;
  if (!inFolder || !fault) return parsed;
  // envsubst and Flux fill in ${NAME}, which YAML does not allow within brackets. sed fills in @NAME@ or %NAME%.
  const filled = text.replace(/\$\{[^{}\n]{1,200}\}|([@%]{1,2})\w{1,100}\1/g, 'x');
  const needsFilling = filled !== text && format.parse({ ...source, text: filled }, budget).unreadable.length === 0;
  if (needsFilling || TEMPLATE.test(text) || SAMPLE_NAME.test(name)) return { ...parsed, ...AS_TEMPLATE };
  if (APPLIED.test(text) && proxySettingIn(text, 'any') !== undefined) return parsed;
  return { ...parsed, unreadable: [], unread: `line ${fault.span?.line}: ${fault.message.replace(/\.$/, '')}` };
}

export function parseFile(file: WalkedFile, bytes: Buffer, budget: Budget): ParsedFile {
  const { inFolder, isIncidental } = file;
  const [name, text, encoding] = [displayName(file), decodeText(bytes), encodingOf(bytes)];
  const format =
    FILE_FORMATS.find(({ files }) => files.test(name)) ?? FILE_FORMATS.find((each) => each.claims?.(name, text));
  const isLossy = text.includes('\ufffd') && !encodeText(text, encoding).equals(bytes);
  const whyReadOnly = whyNotEditable(file, text, isLossy);
  const source = { name, text, encoding, isLossy, format: format ?? yaml, inFolder, isIncidental, whyReadOnly };
  const skipped = { source, documents: [], unreadable: [] };
  if (hasUnmarkedUtf16(text)) return { ...skipped, unreadable: [unreadableAt(name, UNMARKED_UTF16)] };
  if (inFolder && CHART_TEST.test(text)) return { ...skipped, unread: "it is a chart's unit test", testPath: name };
  if (format || !inFolder) return parseSource(source, budget);
  return { ...skipped, ...(TEMPLATE_NAME.test(name) ? AS_TEMPLATE : { unread: 'its format is not supported' }) };
}

export function skippedTest({ path: name, inFolder, testPath }: WalkedFile): ParsedFile {
  return { source: { name, inFolder, text: '', format: yaml }, documents: [], unreadable: [], testPath };
}

export function displayName({ path }: WalkedFile): string {
  return path === STDIN ? '<stdin>' : path;
}
