/** tsc drops the doc comments of a schema's keys from its declarations, so each props type is written out in full there. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { groupBy } from '../src/core/values';
import { checker, isWrittenByHand, propsOf, publicSymbols } from './props';

const root = join(__dirname, '..');

/** Without an extension. */
function compiledPathOf(symbol: ts.Symbol): string {
  const { fileName } = symbol.declarations[0].getSourceFile();
  return join(root, 'lib', relative(join(root, 'src'), fileName)).replace(/\.ts$/, '');
}

const partsOf = (type: ts.Type): ts.Type[] => (type.isUnion() ? type.types : [type]);
const typeOf = (symbol: ts.Symbol): ts.Type => checker.getDeclaredTypeOfSymbol(symbol);

const nested = publicSymbols.filter((symbol) => compiledPathOf(symbol).endsWith('prop-types'));

function referenceTo(symbol: ts.Symbol, from: string): string {
  const path = compiledPathOf(symbol);
  return path === from
    ? symbol.name
    : `import('./${relative(dirname(from), path).replaceAll(sep, '/')}').${symbol.name}`;
}

/** By its name if it has one, which is then what an editor and an error show. */
function mention(type: ts.Type, from: string, indent: string): string {
  const parts = partsOf(type);
  const isSame = (other: ts.Type[]): boolean =>
    other.length === parts.length && other.every((each) => parts.includes(each));
  const symbol = isWrittenByHand(type) ? type.symbol : nested.find((each) => isSame(partsOf(typeOf(each))));
  return symbol ? referenceTo(symbol, from) : spell(type, from, indent);
}

function spell(type: ts.Type, from: string, indent = ''): string {
  if (type.isUnion()) return type.types.map((each) => mention(each, from, indent)).join(' | ');
  if (checker.isArrayType(type))
    return `readonly (${mention(checker.getTypeArguments(type as ts.TypeReference)[0], from, indent)})[]`;
  if (!(type.flags & ts.TypeFlags.Object)) return checker.typeToString(type);
  const values = type.getStringIndexType();
  if (values) return `{ readonly [key: string]: ${mention(values, from, indent)} }`;
  const inner = `${indent}    `;
  const members = propsOf(type).map(({ name, description, fallback, optional, type: own }) => {
    const lines = [description, fallback && `@default ${fallback}`]
      .filter(Boolean)
      .map((line) => `${inner} * ${line}\n`);
    const comment = lines.length > 0 ? `${inner}/**\n${lines.join('')}${inner} */\n` : '';
    const spelled = mention(own, from, inner);
    return `${comment}${inner}readonly ${name}${optional ? `?: ${spelled} | undefined` : `: ${spelled}`};\n`;
  });
  return `{\n${members.join('')}${indent}}`;
}

export function spellOutProps(): void {
  const derived = [...publicSymbols.filter(({ name }) => name.endsWith('Props')), ...nested];
  for (const [path, own] of groupBy(derived, compiledPathOf)) {
    const file = ts.createSourceFile('own.d.ts', readFileSync(`${path}.d.ts`, 'utf8'), ts.ScriptTarget.Latest, true);
    const statements = file.statements.map((statement) => {
      const symbol = own.find(({ name }) => name === (statement as ts.DeclarationStatement).name?.text);
      if (!symbol) return statement.getFullText();
      const head = typeOf(symbol).isUnion() ? `type ${symbol.name} =` : `interface ${symbol.name}`;
      return `${file.text.slice(statement.pos, statement.getStart())}export ${head} ${spell(typeOf(symbol), path)}`;
    });
    writeFileSync(`${path}.d.ts`, `${statements.join('')}\n`);
  }
}
