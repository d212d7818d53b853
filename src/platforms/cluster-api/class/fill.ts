/** The prop `variable`, and how a class's own proxy variable is filled. */
import * as z from 'zod';
import * as s from '../../../core/props/schema';
import { type Diagnostic, invalidProp } from '../../../core/documents';
import { clone, formatPath } from '../../../core/values';
import { listAt, namedItem, sameJson, setAt, stringAt, stringsIn, valueAt } from '../../../core/values/json';
import { urlFields } from '../../../model';
import { type AnnotatedProp, listFor, type ProxyRequest, urlsFor, validateInlineLogin } from '../../../model/writing';
import { placesOf, type VariablePath, VARIABLES } from '../vks/classes';
import { DEFINITIONS } from './classes';
import { type OwnVariable, ownVariableOf, readOwnVariable, VARIABLE_ANNOTATION } from './own-variable';
import type { ClassTopology } from './read';

const key = s.matching((text) => /^[\w-]+(\.[\w-]+)*$/.test(text), 'a key', 'Write it as url, or as proxy.url.');

export const variableShape = {
  /**
   * Set this if your ClusterClass already has a proxy variable. It says where that variable takes each value.
   * @default the class is given a variable and a patch
   */
  variable: z
    .strictObject({
      /**
       * The variable's name.
       * @default none, and then `url`, `httpsUrl` and `noProxy` each name a variable of their own
       */
      name: key.optional(),
      /** The key of the proxy's URL. */
      url: key,
      /**
       * The key of the URL for HTTPS.
       * @default `url` is used for both
       */
      httpsUrl: key.optional(),
      /** The key of the `noProxy` list. */
      noProxy: key,
      /**
       * Whether the list is one string with commas, or an array.
       * @default what the class's schema says, or else 'string'
       */
      list: z.enum(['string', 'array']).optional(),
    })
    .optional(),
};

export function variableAnnotation(props: object): AnnotatedProp {
  const { name, list, url, httpsUrl, noProxy } = variableShape.variable.parse(valueAt(props, ['variable'])) ?? {};
  const items = Object.entries(clone({ url, httpsUrl, entries: noProxy })).map(
    ([field, own]) => `${field}=${name ? `${name}.` : ''}${String(own)}`,
  );
  return [VARIABLE_ANNOTATION, ['variable'], [...items, ...(list ? [`list=${list}`] : [])].join(',')];
}

/** For `import`: the variable that gives the nodes their URLs, where one key beside it is named like a list. */
export function detectedVariable({ object, settings }: ClassTopology): Record<string, string | undefined> {
  const fields = listAt(object, VARIABLES)
    .flatMap((item) => stringsIn(valueAt(item, ['value']), [stringAt(item, ['name']) ?? '']))
    .map(([path, text]) => ({ key: formatPath(path), text }));
  const urls = fields.filter(({ text }) => settings.flatMap(urlFields).some(({ value }) => value === text));
  const https = urls.find(({ key }) => /https\w*$/i.test(key));
  const http = urls.find((each) => each !== https) ?? https;
  const list = fields.find(({ key }) => /no[_-]?proxy\w*(\[0\])?$/i.test(key));
  const variable = { url: http?.key, httpsUrl: https?.key, noProxy: list?.key.replace(/\[0\]$/, '') };
  const isNew = !ownVariableOf(object) && variableShape.variable.safeParse(variable).success;
  return isNew ? { [VARIABLE_ANNOTATION]: String(variableAnnotation({ variable })[2]) } : {};
}

export function fillOwnVariable(topology: ClassTopology, own: OwnVariable, request: ProxyRequest): Diagnostic[] {
  const { object, routes, rendered } = topology;
  const diagnostics = validateInlineLogin(request, "A class's own variable");
  const refuse = (id: string, variable: VariablePath, message: string, fix: string): void =>
    void diagnostics.push(invalidProp(['variable'], { id, data: { key: variable.join('.') }, message, fix }));
  const typeOf = (variable: VariablePath): string | undefined => {
    const [name, ...inner] = variable;
    const definition = namedItem(rendered.owner, DEFINITIONS, name);
    let schema = definition && valueAt(rendered.owner, [...definition, 'schema', 'openAPIV3Schema']);
    for (const each of inner) {
      const isClosed = valueAt(schema, ['properties']) && !valueAt(schema, ['x-kubernetes-preserve-unknown-fields']);
      schema = valueAt(schema, ['properties', each]);
      const message = `The class's variable ${name} has no key ${inner.join('.')}, so the Cluster is refused.`;
      if (isClosed && !schema) refuse('unknown-key', variable, message, "Use a key from the variable's schema.");
    }
    return stringAt(schema, ['type']);
  };
  const [listType] = [own.noProxy, own.url, own.httpsUrl].map(typeOf);
  if (sameJson(own.url, own.httpsUrl) && request.httpProxy !== request.httpsProxy)
    refuse('one-url', own.url, 'The proxy has two URLs, but variable names only one key.', 'Set variable.httpsUrl.');

  const settings = readOwnVariable(object, own, routes);
  const [http, https] = urlsFor(settings[0], request);
  for (const path of placesOf(object, own.url)) setAt(object, path, http);
  for (const path of placesOf(object, own.httpsUrl)) setAt(object, path, https);
  for (const path of placesOf(object, own.noProxy)) {
    const existing = settings.find(({ place }) => sameJson(place.path, path));
    const list = listFor(existing, routes, request);
    const isArray = listType ? listType === 'array' : own.isArray || listAt(object, path).length > 0;
    if (list !== existing?.noProxy.text) setAt(object, path, isArray ? list.split(',').filter(Boolean) : list);
  }
  return diagnostics;
}
