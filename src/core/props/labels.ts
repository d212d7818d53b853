/** Labels, annotations and taints, by the rules of the API server. */
import * as z from 'zod';
import { isObjectName } from '../documents';
import { quote } from '../values';
import { distinctBy, matching, report } from './schema';

const VALUE = /^[a-z\d]([\w.-]{0,61}[a-z\d])?$/i;
const AS_VALUE = 'at most 63 letters, digits and - . _, with a letter or a digit at either end';
const AS_KEY = `Use ${AS_VALUE}, after a prefix such as example.com/ if you like.`;

function isKey(text: string): boolean {
  const [name = '', prefix = 'none', ...more] = text.split('/').reverse();
  return VALUE.test(name) && isObjectName(prefix) && more.length === 0;
}

function keyed(values: z.ZodType<string, string>): z.ZodRecord<z.ZodString, z.ZodType<string, string>> {
  return z.record(z.string(), values).superRefine((map, context) => {
    for (const key of Object.keys(map).filter((each) => !isKey(each))) {
      const message = `${quote(key)} is not a valid key.`;
      report(context, { id: 'bad-key', data: { key }, message, fix: AS_KEY }, [key]);
    }
  });
}

export const labelKey = matching(isKey, 'a valid key', AS_KEY);
export const labelValue = matching((text) => text === '' || VALUE.test(text), 'a valid value', `Use ${AS_VALUE}.`);
export const labels = keyed(labelValue);
export const annotations = keyed(z.string());
export const taintEffect = z.enum(['NoSchedule', 'PreferNoSchedule', 'NoExecute']);

export const taints = z
  .array(z.strictObject({ key: labelKey, value: labelValue.optional(), effect: taintEffect }))
  .max(50)
  .superRefine(distinctBy('key', 'effect'));
