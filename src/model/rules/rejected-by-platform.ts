import type { Rule } from '..';

export const rejectedByPlatform: Rule = {
  id: 'rejected-by-platform',
  summary: "The platform's own validation refuses the proxy. That may show only after the cluster is made.",
  remedy: 'Write the URLs and the list in the form that the finding names.',
  judgesParts: true,
  check: ({ settings }) => settings.flatMap(({ rejections = [] }) => rejections),
};
