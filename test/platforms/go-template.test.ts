/** Each expectation is what Go's text/template with Sprig gives. */
import { renderTemplate, UNKNOWN_TEXT } from '../../src/platforms/cluster-api/class/go-template';

const data = {
  name: 'a"b',
  port: 6443,
  on: true,
  none: [],
  hosts: ['x', 'y'],
  map: { b: 2, a: 1 },
  version: 'v1.31.2',
};

test.each([
  ['{{ .name }}:{{ .port }} {{ .hosts }} {{ .missing }}', 'a"b:6443 [x y] <no value>'],
  ['a \n{{- .port -}}\n b{{/* note */}}', 'a6443b'],
  ['{{ if .none }}1{{ else if not .on }}2{{ else if .map }}3{{ else }}4{{ end }}5', '35'],
  ['{{ range $i, $h := .hosts }}{{ if $i }},{{ end }}{{ $h }}{{ $.port }}{{ end }}', 'x6443,y6443'],
  ['{{ range $k, $v := .map }}{{ $k }}={{ $v }};{{ end }}{{ range .none }}1{{ else }}0{{ end }}', 'a=1;b=2;0'],
  ['{{ with .map }}{{ .a }}{{ end }}{{ .port }}', '16443'],
  ['{{ $l := list "z" }}{{ range .hosts }}{{ $l = append $l . }}{{ end }}{{ $l | uniq | join "," }}', 'z,x,y'],
  ['{{ concat .hosts (list "}}") | toJson }} {{ .name | quote }}', '["x","y","}}"] "a\\"b"'],
  [
    '{{ and .on (gt (len .hosts) 1) }} {{ or .missing "d" }} {{ ne .name "" }} {{ eq .name "q" `a"b` }}',
    'true d true true',
  ],
  ['{{ index .hosts 1 }} {{ (index (list .map) 0).b }} {{ .missing | default 7 }}', 'y 2 7'],
  ['{{ printf "%s-%q" "a" .name }}{{ "1\\n2" | nindent 2 }}', 'a-"a\\"b"\n  1\n  2'],
  ['{{ regexReplaceAll "(v1)\\\\.31" .version "${1}.x" | replace "." "_" | b64enc | b64dec }}', 'v1_x_2'],
  [
    '{{ semverCompare ">= v1.31-0" .version }} {{ semverCompare "<1.31" .version }} {{ (semver .version).Minor }}',
    'true false 31',
  ],
])('%s', (template, text) => expect(renderTemplate(template, data)).toBe(text));

test('what cannot be worked out is unknown, and never a guess', () => {
  expect(renderTemplate('a {{ .name | sha256sum | quote }}', data)).toBe(`a ${UNKNOWN_TEXT}`);
  expect(renderTemplate('a{{ if regexMatch "a" .name }}b{{ end }}', data)).toBe(`a${UNKNOWN_TEXT}`);
  expect(renderTemplate('{{ if regexMatch "a" .name }}\nb: 1{{ end }}', data)).toBeUndefined();
  const doubling = `{{ $t := "t" }}${'{{ $t = printf "%s%s" $t $t }}'.repeat(40)}`;
  expect(renderTemplate(doubling, data)).toBeUndefined();
});
