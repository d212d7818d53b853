import { createHash } from 'node:crypto';
import { isAbsolute, join, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { RULE_DESCRIPTIONS } from '../../audit/rules';
import { type Diagnostic, type Finding, formatRef } from '../../core/documents';
import { PACKAGE, PACKAGE_ROOT } from '../../terminal/package-info';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

function physicalLocation(file: string, startLine = 1, startColumn = 1): unknown {
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/');
  return {
    artifactLocation: { uri },
    region: { startLine, startColumn, endLine: startLine, endColumn: startColumn + 1 },
  };
}

/** In a SARIF message, brackets followed by parentheses make a link. */
function plain(text: string): { text: string } {
  return { text: text.replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](') };
}

/** GitHub follows a finding from commit to commit by this, so it holds no line number. Equal ones are numbered. */
function fingerprints(): (...parts: unknown[]) => string {
  const counts = new Map<string, number>();
  return (...parts) => {
    const hash = createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 16);
    counts.set(hash, (counts.get(hash) ?? 0) + 1);
    return `${hash}:${counts.get(hash)}`;
  };
}

/** The package has no public address, so the link is to its own copy unless the user has published one. */
function manualUrl(): string {
  const given = process.env.CDK8S_NOPROXY_MANUAL ?? '';
  return (URL.canParse(given) ? new URL(given) : pathToFileURL(join(PACKAGE_ROOT, 'docs'))).href.replace(/\/$/, '');
}

export function toSarif(findings: readonly Finding[], unreadable: readonly Diagnostic[]): unknown {
  const rules = RULE_DESCRIPTIONS.map(({ id, summary, remedy }) => ({
    id,
    shortDescription: { text: summary },
    fullDescription: { text: `${summary} ${remedy}` },
    help: { text: remedy },
    helpUri: `${manualUrl()}/rules.md#${id}`,
  }));
  const fingerprintOf = fingerprints();
  const results = findings.map(({ rule, severity, message, fix, object, path, file = '', line, column }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[severity],
    message: plain(`${message} Fix: ${fix}`),
    partialFingerprints: { primaryLocationLineHash: fingerprintOf(rule, file, formatRef(object), path, message) },
    locations: [
      {
        physicalLocation: physicalLocation(file, line, column),
        logicalLocations: [{ name: formatRef(object), kind: 'resource' }],
      },
    ],
  }));
  const toolExecutionNotifications = unreadable.map(({ span, message, fix }) => ({
    level: 'error',
    message: plain(`${message} ${fix}`),
    locations: [{ physicalLocation: physicalLocation(span?.file ?? '', span?.line) }],
  }));
  return {
    $schema: 'https://json.schemastore.org/sarif-2.1.0.json',
    version: '2.1.0',
    runs: [
      {
        tool: { driver: { name: PACKAGE.name, version: PACKAGE.version, rules } },
        invocations: [{ executionSuccessful: unreadable.length === 0, toolExecutionNotifications }],
        columnKind: 'utf16CodeUnits',
        results,
      },
    ],
  };
}
