/** `inject` as a Kustomize function: a ResourceList comes in, with the settings as its `functionConfig`. */
import * as z from 'zod';
import { parsePropsOrThrow } from '../core/props/parse-props';
import { text } from '../core/props/schema';
import { InputError, mapAt, valueAt } from '../core/values';
import { chooseCluster } from '../fleet/loaded';
import { EXIT } from '../terminal';
import { RESOURCE_LIST } from '.';
import { injectInto, readPiped } from './run';

const settings = z.looseObject({
  spec: z.strictObject({
    fleet: text,
    cluster: text,
    clients: z.array(text).optional(),
    prefix: z.string().optional(),
  }),
});

export async function run(): Promise<number> {
  const advice = 'Name it under transformers in a kustomization, and let Kustomize run it.';
  const input = readPiped(advice);
  if (!input) return EXIT.unusable;
  const list = input.documents[0]?.value;
  if (valueAt(list, ['kind']) !== RESOURCE_LIST) throw new InputError(`The input is no ResourceList. ${advice}`);
  const { spec } = parsePropsOrThrow("The function's configuration", settings, mapAt(list, ['functionConfig']));
  return injectInto(input, chooseCluster(spec.fleet, spec.cluster), spec);
}
