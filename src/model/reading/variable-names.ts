/** Slips in the names of the proxy variables, whichever client reads them. */
import type { Problem } from '../../core/documents';
import { isProxyVariable } from '../../core/environment';
import type { Environment } from './environment';

export function misspelledVariables({ variables }: Environment): Problem[] {
  return [...variables].flatMap(([name, { place }]): Problem[] => {
    const meant = name.replace(/^(https?|no)[-_. ]?prox(y|ies)$/i, '$1_proxy');
    const exact = isProxyVariable(name) && [name.toUpperCase(), name.toLowerCase()].includes(name);
    if (exact || !isProxyVariable(meant) || variables.has(meant.toUpperCase()) || variables.has(meant.toLowerCase()))
      return [];
    const message = `No usual client reads a variable named ${name}.`;
    return [{ severity: 'warning', message, fix: `Set ${meant.toUpperCase()} and ${meant.toLowerCase()}.`, place }];
  });
}

export function differingCases({ variables }: Environment, names: readonly [upper: string, lower: string]): Problem[] {
  const [upper, lower] = names.map((name) => variables.get(name));
  if (upper?.value === undefined || lower?.value === undefined || upper.value === lower.value) return [];
  const message = `${names[0]} and ${names[1]} differ. Go takes the first, and most other clients the second.`;
  return [{ severity: 'warning', message, fix: 'Give both the same value.', place: lower.place }];
}
