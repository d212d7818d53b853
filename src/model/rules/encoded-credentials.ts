import { type Rule, urlFields } from '..';
import type { Problem } from '../../core/documents';
import { splitProxyUrl } from '../../core/network';

const remedy = 'Use a user name and password of letters, digits and - . _ ~ only.';

export const encodedCredentials: Rule = {
  id: 'encoded-credentials',
  summary: 'A login has a percent-encoded character, which the platform mishandles.',
  remedy,
  judgesParts: true,
  check: ({ settings }) =>
    settings
      .flatMap((setting): Problem[] => {
        const url = urlFields(setting).find(({ value }) => /%[0-9a-f]{2}/i.test(splitProxyUrl(value).userinfo ?? ''));
        if (!url || !setting.percentHazard) return [];
        const message = `The proxy's login has a percent-encoded character: ${setting.percentHazard}.`;
        return [
          {
            severity: 'warning',
            isUnsafe: true,
            message,
            fix: remedy,
            place: url.place,
            prop: ['proxy', 'credentials'],
          },
        ];
      })
      .slice(0, 1),
};
