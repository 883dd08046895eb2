/** A line as a form and what is filled into it. Lines of one form can be compared field by field. */
export interface LineFields {
  /** The punctuation, with a letter in the place of each field. */
  form: string;
  /** Words, and what else is compared by its text. */
  words: string[];
  numbers: number[];
  /** What the line is about, as in `job 17`: its ids, and each number with the word before it. */
  subjects: string[];
}

const CLOCK = /(\d\d):(\d\d):(\d\d(?:[.,]\d+)?)/;
const ID =
  /([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|(?:0x)?[0-9a-f]{12,128}\b|(?=[0-9a-f]{0,10}[a-f])(?=[a-f]{0,10}\d)[0-9a-f]{7,11}\b)/;
/** It has a slash or an extension. */
const PATH = /((?<![\w.@~/-])(?=[\w.@~+-]{0,100}(?:\/[\w.@~+-]{0,100}[A-Za-z]|\.[A-Za-z]))[\w.@~+/-]+)/;
const FIELD = new RegExp(
  `${CLOCK.source}|${PATH.source}|${ID.source}|(\\d+(?:\\.\\d+)?)|([\\p{L}_]+(?:-\\p{L}+)*)|(\\s+)|([^])\\9*`,
  'guy',
);

/** File names all differ, and an odd one shows in its folder or its extension. */
function traitsOf(path: string): string[] {
  const plain = path.replace(/\d+/g, '');
  const slash = plain.lastIndexOf('/');
  const dot = plain.lastIndexOf('.');
  return [
    path,
    plain,
    /^[./]*[^/]*\//.exec(plain)?.[0] ?? '',
    plain.slice(0, slash + 1),
    dot > slash ? plain.slice(dot) : '',
  ];
}

const LABELLED = /(?<![\p{L}_])([\p{L}_]{1,40})"?(?:=|: ?)"?(-?\d+(?:\.\d+)?(?![\d:-])|[\p{L}_]{1,40})/gu;

/** Each name that the line gives a value, as in `code=0` or `"state": "up"`, with that value. */
export function labelsOf(line: string): [name: string, value: string][] {
  if (!line.includes('=') && !line.includes('":')) return [];
  return Array.from(line.matchAll(LABELLED), ([, name = '', value = '']) => [name, value]);
}

export function fieldsOf(line: string): LineFields {
  const fields: LineFields = { form: '', words: [], numbers: [], subjects: [] };
  const { words, numbers, subjects } = fields;
  FIELD.lastIndex = 0;
  for (let match = FIELD.exec(line); match; match = FIELD.exec(line)) {
    const { 0: text, 1: hours, 4: path, 5: id, 6: number, 7: word, 8: space, 9: symbol } = match;
    if (word) {
      fields.form += 'w';
      words.push(word);
    } else if (space) fields.form += ' ';
    else if (number || (id && /^\d{12,19}$/.test(id))) {
      fields.form += 'n';
      numbers.push(Number(text));
      subjects.push(`${words.at(-1)}${text}`);
    } else if (hours) {
      fields.form += 't';
      numbers.push(Number(hours) * 3600 + Number(match[2]) * 60 + Number(match[3]?.replace(',', '.')));
    } else if (path || id) {
      fields.form += path ? 'p' : 'i';
      words.push(...(path ? traitsOf(path) : [text]));
      subjects.push(text);
    } else if (text === symbol) fields.form += symbol;
    else {
      // A bar's length is its value.
      fields.form += `${symbol}r`;
      numbers.push(text.length);
    }
  }
  return fields;
}
