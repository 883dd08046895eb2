import { printable } from '../../views/text.ts';

/** Markup that needs no more escaping. Only `html` makes it from outside text. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

/** `false`, `null` and `undefined` leave nothing, so that a part can depend on a condition. */
export type HtmlContent = Html | string | number | false | null | undefined | readonly HtmlContent[];

/** Every value stays text, between tags and in a quoted attribute. */
export function html(strings: TemplateStringsArray, ...values: HtmlContent[]): Html {
  const tight = strings.map((part) => part.replace(/\n\s+/g, '\n'));
  return new Html(tight.reduce((all, part, at) => all + markupOf(values[at - 1]) + part));
}

function markupOf(content: HtmlContent): string {
  if (content instanceof Html) return content.markup;
  if (content === false || content === null || content === undefined) return '';
  if (typeof content === 'object') return content.map(markupOf).join('');
  return printable(String(content)).replace(/[&<>"']/g, (sign) => `&#${sign.charCodeAt(0)};`);
}
