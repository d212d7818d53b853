/** tsc drops the doc comments of a schema's keys from its declarations, so each props type is written out in full there. */
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import ts from 'typescript';
import { checker, exportedNames, exportedType, propsOf } from './props';

const root = join(__dirname, '..');

/** Without an extension. */
function compiledPathOf(type: ts.Type): string {
  const { fileName } = type.symbol.declarations[0].getSourceFile();
  return join(root, 'lib', relative(join(root, 'src'), fileName)).replace(/\.ts$/, '');
}

function spell(type: ts.Type, from: string, indent = ''): string {
  if (type.isUnion()) return type.types.map((each) => spell(each, from, indent)).join(' | ');
  if (checker.isArrayType(type))
    return `readonly (${spell(checker.getTypeArguments(type as ts.TypeReference)[0], from, indent)})[]`;
  if (type.isClass())
    return `import('./${relative(dirname(from), compiledPathOf(type)).replaceAll(sep, '/')}').${type.symbol.name}`;
  if (!(type.flags & ts.TypeFlags.Object)) return checker.typeToString(type);
  const values = type.getStringIndexType();
  if (values) return `{ readonly [key: string]: ${spell(values, from, indent)} }`;
  const inner = `${indent}    `;
  const members = propsOf(type).map(({ name, description, fallback, optional, type: own }) => {
    const lines = [description, fallback && `@default ${fallback}`]
      .filter(Boolean)
      .map((line) => `${inner} * ${line}\n`);
    const comment = lines.length > 0 ? `${inner}/**\n${lines.join('')}${inner} */\n` : '';
    const spelled = spell(own, from, inner);
    return `${comment}${inner}readonly ${name}${optional ? `?: ${spelled} | undefined` : `: ${spelled}`};\n`;
  });
  return `{\n${members.join('')}${indent}}`;
}

export function spellOutProps(): void {
  for (const name of exportedNames().filter((each) => each.endsWith('Props'))) {
    const type = exportedType(name);
    const path = compiledPathOf(type);
    const derived = new RegExp(`(interface ${name}) extends (?:s\\.)?PropsOf<typeof \\w+> \\{\\s*\\}`);
    const text = readFileSync(`${path}.d.ts`, 'utf8');
    // A type that is written by hand has its members, and needs nothing.
    if (!derived.test(text) && (type.symbol.declarations[0] as ts.InterfaceDeclaration).members.length === 0)
      throw new Error(`${name} is not declared as "interface ${name} extends PropsOf<typeof schema> {}".`);
    writeFileSync(
      `${path}.d.ts`,
      text.replace(derived, (_, head: string) => `${head} ${spell(type, path)}`),
    );
  }
}
