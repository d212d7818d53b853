/** What a log or a dump shows: what the proxy may have caused first, and the commonest first among those. */
import { formatRef, formatSpan } from '../../core/documents';
import { count, printable, unique } from '../../core/values';
import { type Colors, escapeMarkdown, printReport, wrap } from '../../terminal';
import { type ExplainedLog, type ExplainedSymptom, type ListVerdict, MAX_SYMPTOMS } from '.';
import { MEANINGS } from './causes';
import { describeAuthor, describeCondition, type ExplainedDump, type Sighting } from './dump';

type Format = 'text' | 'json' | 'markdown';
type Section = readonly [title: string, cause: string | undefined, sentences: readonly string[]];

const MAX_SHOWN = 20;

function listSentence(destination: string, { object, list, goes, entry, file, line }: ListVerdict): string {
  const where = `${list} ${list.includes(' of ') ? 'in' : 'of'} ${formatRef(object)}${file ? `, at ${formatSpan({ file, line })}` : ''}`;
  if (goes === 'direct')
    return `${destination} goes direct${entry ? `, because of the entry ${entry} in` : ' under'} ${where}.`;
  if (goes === 'proxy') return `${destination} goes to the proxy, as nothing covers it in ${where}.`;
  return `It is not known which way ${destination} goes under ${where}.`;
}

function sectionOf(title: string, symptom: ExplainedSymptom, ...about: string[]): Section {
  const { meaning, destination = '', causes, next, lists = [] } = symptom;
  const why = causes.map(
    (cause, index) => `${index === 0 ? 'Likeliest' : 'Less likely'} cause (${cause}): ${MEANINGS[cause]}`,
  );
  const sentences = [
    meaning,
    ...about,
    ...lists.map((each) => listSentence(destination, each)),
    ...why,
    `Next: ${next}`,
  ];
  return [`${title}${destination && `, to ${destination}`}`, causes[0], sentences];
}

const isOfProxy = ({ causes }: ExplainedSymptom): boolean => causes[0] !== 'not-proxy';
const byWeight = (a: ExplainedSymptom, b: ExplainedSymptom): number =>
  Number(isOfProxy(b)) - Number(isOfProxy(a)) || b.count - a.count;

function verdictOf({ symptoms, lines, unrecognised, dropped }: ExplainedLog, where = count(lines, 'line')): string {
  const ofProxy = symptoms.filter(isOfProxy).length;
  const more = unrecognised.count > unrecognised.lines.length ? ' and others' : '';
  const at = unrecognised.lines.length > 0 ? `, at ${unrecognised.lines.join(', ')}${more}` : '';
  let verdict = `${count(symptoms.length, 'symptom')} in ${where}, of which ${ofProxy} ${ofProxy === 1 ? 'is' : 'are'} probably caused by the proxy.`;
  if (unrecognised.count > 0) verdict += ` Not recognised: ${count(unrecognised.count, 'line')} with an error${at}.`;
  if (dropped > 0) verdict += ` ${count(dropped, 'line')} had symptoms past the limit of ${MAX_SYMPTOMS}.`;
  return verdict;
}

function printSections(data: unknown, verdict: string, sections: readonly Section[], format: Format): void {
  const asText = ([title, cause, sentences]: Section, { bold, green, red }: Colors): string[] => [
    '',
    bold(printable(title)) + (cause ? `: ${(cause === 'not-proxy' ? green : red)(cause)}` : ''),
    ...sentences.flatMap((sentence) => wrap(sentence, '  ', '    ')),
  ];
  const asMarkdown = ([title, , sentences]: Section): string[] => [
    ...['', `## ${escapeMarkdown(title)}`, ''],
    ...sentences.map((sentence) => `- ${escapeMarkdown(sentence)}`),
  ];
  printReport(format, data, {
    text: (colors) => [...wrap(verdict), ...sections.flatMap((each) => asText(each, colors))],
    markdown: () => [verdict, ...sections.flatMap(asMarkdown)],
  });
}

export function printLog(log: ExplainedLog, format: Format): void {
  const sections = log.symptoms
    .toSorted(byWeight)
    .map((each) => sectionOf(`Line ${each.line}${each.count > 1 ? ` and ${each.count - 1} more` : ''}`, each));
  const none = `${log.lines === 1 ? 'The line is not' : `None of the ${log.lines} lines is`} recognised, so it is not known whether the proxy is the cause. Run check on your manifests, or explain --url with the host that failed.`;
  printSections(log, sections.length > 0 ? verdictOf(log) : none, sections, format);
}

function sightingSection(each: Sighting): Section {
  const under = each.runsUnder ? `It runs under ${each.runsUnder}.` : 'The dump shows no proxy for it.';
  return sectionOf(each.condition ?? `In ${describeAuthor(each)}`, each, ...(each.cluster || each.pod ? [under] : []));
}

/** For each cluster its failing conditions, and then its symptoms, with the confirmed ones first. */
export function printDump(dump: ExplainedDump, format: Format): void {
  const symptoms = dump.symptoms.toSorted((a, b) => Number(b.isConfirmed) - Number(a.isConfirmed) || byWeight(a, b));
  const sections = unique([...dump.conditions, ...symptoms].map(({ cluster }) => cluster)).flatMap((ref): Section[] => {
    const own = symptoms.filter(({ cluster }) => cluster === ref);
    const failing = dump.conditions
      .filter(({ cluster }) => cluster === ref)
      .map((each) => `${describeCondition(each)}.`);
    const shown = own.length > MAX_SHOWN ? `The first ${MAX_SHOWN} follow, and --format json has all.` : '';
    const summary = `${count(own.length, 'symptom')} found. ${shown}`.trim();
    const title = ref ? formatRef(ref) : 'Other logs';
    return [[title, undefined, [...failing, summary]], ...own.slice(0, MAX_SHOWN).map(sightingSection)];
  });
  const where = `${count(dump.conditions.length, 'failing condition')} and ${count(dump.lines, 'line')} of ${count(dump.logs, 'log')}`;
  printSections(dump, verdictOf(dump, where), sections, format);
}
