/** The exported types, a line for each member and for each type that it can have, so that an addition changes no line. */
import ts from 'typescript';
import { checker, publicSymbols } from './props';

const names = new Map(publicSymbols.map((symbol) => [symbol, symbol.name]));

const isOurs = (node: ts.Node): boolean => !node.getSourceFile().fileName.includes('/node_modules/');
const modifiersOf = (node: ts.Declaration | undefined): number => (node ? ts.getCombinedModifierFlags(node) : 0);
const isHidden = (node: ts.Declaration | undefined): boolean =>
  Boolean(modifiersOf(node) & ts.ModifierFlags.NonPublicAccessibilityModifier);
const isOptional = (symbol: ts.Symbol): boolean => Boolean(symbol.flags & ts.SymbolFlags.Optional);

interface Place {
  readonly path: string;
  /** Users write these values, so a further required member breaks them. */
  readonly isInput: boolean;
  readonly within: readonly ts.Type[];
}

const at = (place: Place, step: string): Place => ({ ...place, path: `${place.path}${step}` });

function signatureLines(signature: ts.Signature, place: Place): string[] {
  const parameters = signature.parameters.map((symbol) => {
    const node = symbol.valueDeclaration as ts.ParameterDeclaration;
    const mayLack = Boolean(node.dotDotDotToken) || checker.isOptionalParameter(node);
    return { mayLack, rest: node.dotDotDotToken ? '...' : '', type: checker.getTypeOfSymbol(symbol) };
  });
  return [
    `${place.path}() requires arguments: ${parameters.filter(({ mayLack }) => !mayLack).length}`,
    ...parameters.flatMap(({ mayLack, rest, type }, index) =>
      typeLines(type, { ...at(place, `(${rest}${index + 1}${mayLack ? '?' : ''})`), isInput: true }, mayLack),
    ),
    ...typeLines(signature.getReturnType(), { ...at(place, '()'), isInput: false }),
  ];
}

function memberLines(type: ts.Type, place: Place): string[] {
  const members = type.getProperties().filter(({ name, valueDeclaration: node }) => {
    const isInherited = type.isClass() && node && !isOurs(node);
    return name !== 'prototype' && !/^(#|__[#@])/.test(name) && !isHidden(node) && !isInherited;
  });
  const required = members.filter((member) => !isOptional(member)).map(({ name }) => name);
  const values = type.getStringIndexType();
  return [
    ...(place.isInput && !values ? [`${place.path} requires: ${required.sort().join(', ') || 'nothing'}`] : []),
    ...(values ? typeLines(values, at(place, '[key]')) : []),
    ...members.flatMap((member) => {
      const mayLack = isOptional(member);
      return typeLines(checker.getTypeOfSymbol(member), at(place, `.${member.name}${mayLack ? '?' : ''}`), mayLack);
    }),
  ];
}

/** What tells a map from the others of its union, such as `{type="KubeVirt"}`. */
function tagOf(type: ts.Type): string {
  const required = type.getProperties().filter((member) => !isOptional(member));
  const tag = required.find((member) => checker.getTypeOfSymbol(member).isLiteral());
  if (tag) return `{${tag.name}=${checker.typeToString(checker.getTypeOfSymbol(tag))}}`;
  return `{${required.map(({ name }) => name).sort()}}`;
}

/** A type that is not exported is spelled out where it is used, as its name is no promise. */
function typeLines(type: ts.Type, place: Place, mayLack = false): string[] {
  const is = (text: string): string[] => [`${place.path}: ${text}`];
  const isRoot = place.within.length === 0;
  const name = names.get(type.aliasSymbol ?? type.symbol);
  if (name && !isRoot) return is(name);
  if (place.within.includes(type)) return is('recursive');
  const inner = { ...place, within: [...place.within, type] };
  if (type.isUnion()) {
    const parts = type.types.filter(({ flags }) => !(mayLack && flags & ts.TypeFlags.Undefined));
    const maps = parts.filter((part) => part.flags & ts.TypeFlags.Object && !checker.isArrayType(part));
    const isTagged = (part: ts.Type): boolean => maps.length > 1 && maps.includes(part) && !names.has(part.symbol);
    const booleans = parts.filter(({ flags }) => flags & ts.TypeFlags.BooleanLiteral);
    return parts.flatMap((part) =>
      booleans.length === 2 && booleans.includes(part)
        ? is('boolean')
        : typeLines(part, isTagged(part) ? at(inner, tagOf(part)) : inner),
    );
  }
  if (checker.isArrayType(type))
    return typeLines(checker.getTypeArguments(type as ts.TypeReference)[0], at(inner, '[]'));
  const calls = type.getCallSignatures();
  if (calls.length > 0) return calls.flatMap((call) => signatureLines(call, inner));
  const isNamed = type.symbol?.flags & (ts.SymbolFlags.Class | ts.SymbolFlags.Interface);
  const isForeign = isNamed && !type.symbol.declarations?.some(isOurs);
  if (isForeign || checker.isTupleType(type) || !(type.flags & (ts.TypeFlags.Object | ts.TypeFlags.Intersection)))
    return is(checker.typeToString(type, undefined, ts.TypeFormatFlags.NoTruncation));
  const members = memberLines(type, inner);
  return members.length > 0 ? members : is('{}');
}

function foreignBasesOf(type: ts.Type): string[] {
  return (type.getBaseTypes() ?? []).flatMap((base) =>
    base.symbol.declarations?.some(isOurs) ? foreignBasesOf(base) : [base.symbol.name],
  );
}

function exportLines(symbol: ts.Symbol, name: string): string[] {
  const place = { path: name, isInput: /(Props|Options|Query)$/.test(name), within: [] };
  const declared = checker.getDeclaredTypeOfSymbol(symbol);
  // The members of a nested prop are promised where it is used.
  if (symbol.declarations[0].getSourceFile().fileName.endsWith('prop-types.ts')) return [`${name} is a type`];
  if (!(symbol.flags & ts.SymbolFlags.Value)) return [`${name} is a type`, ...typeLines(declared, place)];
  const value = checker.getTypeOfSymbol(symbol);
  if (!(symbol.flags & ts.SymbolFlags.Class)) return [`${name} is a value`, ...typeLines(value, place)];
  const statics = { ...at(place, '.static'), within: [value] };
  return [
    `${name} is a class`,
    ...foreignBasesOf(declared).map((base) => `${name} extends ${base}`),
    ...typeLines(declared, place),
    ...value
      .getProperties()
      .filter(({ valueDeclaration: node }) => node && isOurs(node) && !isHidden(node))
      .flatMap((member) => typeLines(checker.getTypeOfSymbol(member), at(statics, `.${member.name}`))),
    ...value
      .getConstructSignatures()
      .filter(({ declaration }) => !isHidden(declaration))
      .flatMap((signature) => signatureLines(signature, { ...statics, path: `${name}.new` })),
  ];
}

export function typePromises(): string[] {
  return [...names].flatMap(([symbol, name]) => exportLines(symbol, name)).map((line) => `export ${line}`);
}
