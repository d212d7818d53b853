/** What a log shows: what may be the proxy's doing first, and the commonest first among those. */
import { formatRef, formatSpan } from '../../core/documents';
import { count, printable } from '../../core/values';
import { type Colors, escapeMarkdown, printReport, wrap } from '../../terminal';
import { type ExplainedLog, type ExplainedSymptom, type ListVerdict, MAX_SYMPTOMS } from '.';
import { MEANINGS } from './causes';

function listSentence(destination: string, { object, list, goes, entry, file, line }: ListVerdict): string {
  const where = `${list} of ${formatRef(object)}${file ? `, at ${formatSpan({ file, line })}` : ''}`;
  if (goes === 'direct') return `${destination} goes direct${entry ? `, by the entry ${entry}` : ''} under ${where}.`;
  if (goes === 'proxy') return `${destination} goes to the proxy, as nothing covers it in ${where}.`;
  return `The way of ${destination} is not known under ${where}.`;
}

function sentencesOf({ meaning, destination = '', causes, next, lists = [] }: ExplainedSymptom): string[] {
  const why = causes.map((cause, index) => `${index === 0 ? 'Likeliest' : 'Or else'} ${cause}: ${MEANINGS[cause]}`);
  return [meaning, ...lists.map((each) => listSentence(destination, each)), ...why, `Next: ${next}`];
}

function titleOf({ line, count: times, destination }: ExplainedSymptom): string {
  return `Line ${line}${times > 1 ? ` and ${times - 1} more` : ''}${destination ? `, to ${destination}` : ''}`;
}

const isOfProxy = ({ causes }: ExplainedSymptom): boolean => causes[0] !== 'not-proxy';

function verdictOf({ symptoms, lines, unrecognised, dropped }: ExplainedLog): string {
  const ofProxy = symptoms.filter(isOfProxy).length;
  const more = unrecognised.count > unrecognised.lines.length ? ' and others' : '';
  if (symptoms.length === 0)
    return `${lines === 1 ? 'The line is not' : `None of the ${lines} lines is`} recognised, so whether the proxy has a part is unknown.`;
  let verdict = `${count(symptoms.length, 'symptom')} in ${count(lines, 'line')}, of which ${ofProxy} ${ofProxy === 1 ? 'is' : 'are'} probably the proxy's doing.`;
  if (unrecognised.count > 0)
    verdict += ` Not recognised: ${count(unrecognised.count, 'line')} with an error, at ${unrecognised.lines.join(', ')}${more}.`;
  if (dropped > 0) verdict += ` ${count(dropped, 'line')} had symptoms past the limit of ${MAX_SYMPTOMS}.`;
  return verdict;
}

export function printLog(log: ExplainedLog, format: 'text' | 'json' | 'markdown'): void {
  const symptoms = log.symptoms.toSorted((a, b) => Number(isOfProxy(b)) - Number(isOfProxy(a)) || b.count - a.count);
  const asText = (symptom: ExplainedSymptom, colors: Colors): string[] => {
    const cause = (isOfProxy(symptom) ? colors.red : colors.green)(symptom.causes[0]);
    const lines = sentencesOf(symptom).flatMap((sentence) => wrap(sentence, '  ', '    '));
    return ['', `${colors.bold(printable(titleOf(symptom)))}: ${cause}`, ...lines];
  };
  const asMarkdown = (symptom: ExplainedSymptom): string[] => {
    const items = sentencesOf(symptom).map((sentence) => `- ${escapeMarkdown(sentence)}`);
    return ['', `## ${escapeMarkdown(titleOf(symptom))}`, '', ...items];
  };
  printReport(format, log, {
    text: (colors) => [...wrap(verdictOf(log)), ...symptoms.flatMap((each) => asText(each, colors))],
    markdown: () => [verdictOf(log), ...symptoms.flatMap(asMarkdown)],
  });
}
