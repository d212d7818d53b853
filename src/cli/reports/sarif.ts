import { isAbsolute, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { type Diagnostic, type Finding, formatRef } from '../../core/documents';
import { RULE_DESCRIPTIONS } from '../../engine/rules';
import { PACKAGE } from '../package-info';

const LEVELS = { error: 'error', warning: 'warning', info: 'note' } as const;

function physicalLocation(file: string, startLine?: number, startColumn?: number): unknown {
  const uri = isAbsolute(file) ? pathToFileURL(file).href : file.split(sep).map(encodeURIComponent).join('/');
  return { artifactLocation: { uri }, region: startLine && { startLine, startColumn } };
}

/** In a SARIF message, brackets followed by parentheses make a link. */
function plain(text: string): { text: string } {
  return { text: text.replace(/\[([^[\]]*)\]\(/g, '\\[$1\\](') };
}

export function toSarif(findings: readonly Finding[], unreadable: readonly Diagnostic[]): unknown {
  const rules = RULE_DESCRIPTIONS.map(({ id, summary, remedy }) => ({
    id,
    shortDescription: { text: summary },
    help: { text: remedy },
  }));
  const results = findings.map(({ rule, severity, message, fix, object, file = '', line, column }) => ({
    ruleId: rule,
    ruleIndex: rules.findIndex(({ id }) => id === rule),
    level: LEVELS[severity],
    message: plain(`${message} Fix: ${fix}`),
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
