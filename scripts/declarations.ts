/** Makes one declaration file of tsc's many. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, sep } from 'node:path';
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import ts from 'typescript';
import { peerDependencies } from '../package.json';
import { groupBy } from '../src/core/values';
import { checker, isWrittenByHand, propsOf, publicSymbols } from './props';

const root = join(__dirname, '..');

/** Where tsconfig.build.json puts a declaration file for each source file. */
export const PARTS = join(root, 'lib', 'types');

/** Without an extension. */
function compiledPathOf(symbol: ts.Symbol): string {
  const { fileName } = symbol.declarations[0].getSourceFile();
  return join(PARTS, relative(join(root, 'src'), fileName)).replace(/\.ts$/, '');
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

/** tsc drops the doc comments of a schema's keys from its declarations, so each props type is written out in full. */
function spellOutProps(): void {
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

/** Only what src/index.ts exports, and the types that those refer to. */
export async function joinDeclarations(): Promise<string> {
  spellOutProps();
  const joined = await rollup({
    input: join(PARTS, 'index.d.ts'),
    plugins: [dts()],
    external: (name) => !name.startsWith('.') && !isAbsolute(name),
    treeshake: { moduleSideEffects: false },
  });
  const [{ code, imports }] = (await joined.generate({ format: 'es' })).output;
  const missing = imports.filter((name) => !(name in peerDependencies));
  if (missing.length > 0) throw new Error(`A public type refers to ${missing.join(', ')}, which users do not install.`);
  return code;
}
