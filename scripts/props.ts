/** The doc comments of the props, which only the compiler can see. */
import { join } from 'node:path';
import ts from 'typescript';

const root = join(__dirname, '..');
const entries = [join(root, 'src', 'index.ts'), join(root, 'scripts', 'fleet-types.ts')];
const program = ts.createProgram(entries, {
  strict: true,
  skipLibCheck: true,
  module: ts.ModuleKind.Node16,
  target: ts.ScriptTarget.ES2023,
  types: ['node'],
});
export const checker = program.getTypeChecker();

interface Prop {
  readonly name: string;
  readonly description: string;
  readonly fallback?: string;
  readonly optional: boolean;
  readonly type: ts.Type;
}

function exportsOf(entry: string): ts.Symbol[] {
  const file = program.getSourceFile(entry);
  const symbol = file && checker.getSymbolAtLocation(file);
  if (!symbol) throw new Error(`${entry} is not a module.`);
  return checker.getExportsOfModule(symbol);
}

const exported = entries.flatMap(exportsOf);

/** What src/index.ts exports. */
export const publicSymbols = exportsOf(entries[0]).map((symbol) =>
  symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
);

export function exportedType(name: string): ts.Type {
  const symbol = exported.find((each) => each.name === name);
  if (!symbol) throw new Error(`${name} is not exported.`);
  return checker.getDeclaredTypeOfSymbol(
    symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol,
  );
}

/** A class, or an interface such as `NamedObject`, as opposed to a map that a schema describes. */
export function isWrittenByHand(type: ts.Type): boolean {
  return type.isClassOrInterface() && !type.symbol.name.endsWith('Props');
}

/** The plain maps that a type can be, or be a list of. */
export function mapsOf(type: ts.Type): ts.Type[] {
  return (type.isUnion() ? type.types : [type]).flatMap((each) => {
    if (checker.isArrayType(each)) return mapsOf(checker.getTypeArguments(each as ts.TypeReference)[0]);
    return each.flags & ts.TypeFlags.Object && !isWrittenByHand(each) ? [each] : [];
  });
}

export function propsOf(type: ts.Type): Prop[] {
  const oneLine = (parts: ts.SymbolDisplayPart[] | undefined): string =>
    ts.displayPartsToString(parts).replace(/\s+/g, ' ');
  return type.getProperties().map((symbol) => ({
    name: symbol.name,
    description: oneLine(symbol.getDocumentationComment(checker)),
    fallback: oneLine(symbol.getJsDocTags(checker).find(({ name }) => name === 'default')?.text) || undefined,
    optional: Boolean(symbol.flags & ts.SymbolFlags.Optional),
    type: checker.getNonNullableType(checker.getTypeOfSymbol(symbol)),
  }));
}

/** The values of a union of literals. */
export function literalsOf(type: ts.Type): (string | number)[] {
  return (type.isUnion() ? type.types : [type]).flatMap((each) =>
    each.isStringLiteral() || each.isNumberLiteral() ? [each.value] : [],
  );
}
