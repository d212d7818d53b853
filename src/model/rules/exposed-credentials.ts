import { type Rule, urlFields } from '..';
import { type Field, isInSecret, type Problem } from '../../core/documents';
import { hasPassword } from '../../core/network';

export function exposedPassword({ place }: Field, takesSecret = false): Problem[] {
  if (isInSecret(place)) return [];
  const message =
    "The proxy's password is written here, so anyone who can read this object or its repository has the credentials.";
  const fix = takesSecret
    ? 'Take the value from a Secret, and change the password.'
    : 'This field cannot refer to a Secret: keep a placeholder in Git, and have Vault or its like fill it in.';
  return [{ id: 'password', severity: 'warning', message, fix, place, prop: ['proxy', 'credentials'] }];
}

export const exposedCredentials: Rule = {
  id: 'exposed-credentials',
  summary:
    "The proxy's password stands outside a Secret. Constructs refuse to write one anywhere, as their output goes into Git.",
  remedy: 'Use a Secret or a placeholder. Where the platform takes neither, acknowledge the finding.',
  judgesParts: true,
  check: ({ settings }) =>
    settings.flatMap((setting) => {
      const url = urlFields(setting).find(({ value }) => hasPassword(value));
      return url ? exposedPassword(url, setting.takesSecret) : [];
    }),
};
