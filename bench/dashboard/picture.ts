// Turns captures of a terminal, with their colours, into a picture.
import { chromium } from 'playwright-core';
import { which } from '../../core/system/which.ts';

const COLOURS = { 31: '#f07178', 32: '#8fd18b', 33: '#e8c46a', 36: '#62c8dd' };
const [CELL_WIDTH, CELL_HEIGHT, PADDING, GAP] = [8, 16, 12, 12];

/** Each character with its place and style. The dashboard's made-up data has few wide ones, all emoji. */
function cellsOf(capture) {
  let style = {};
  return capture
    .trimEnd()
    .split('\n')
    .flatMap((line, y) => {
      let x = 0;
      return [...line.matchAll(/\x1b\[([\d;]*)m|./gu)].flatMap(([text, codes]) => {
        if (codes === undefined) {
          const cell = { text, x, y, ...style };
          x += /\p{Emoji_Presentation}/u.test(text) ? 2 : 1;
          return cell;
        }
        for (const code of codes.split(';').map(Number)) {
          if (code === 0) style = {};
          else if (code === 1 || code === 2) style = { ...style, [code === 1 ? 'bold' : 'dim']: true };
          else style = { ...style, colour: COLOURS[code] };
        }
        return [];
      });
    });
}

/** Blocks are drawn as rectangles, as terminals draw them: a font's would leave seams. */
function shapeOf({ text, x, y, bold, dim, colour }) {
  const fill = colour ?? (dim ? '#808898' : '#dde1e8');
  const [left, top] = [x * CELL_WIDTH, y * CELL_HEIGHT];
  const box = (dx, dy, width, height) =>
    `<rect x="${left + dx}" y="${top + dy}" width="${width}" height="${height}" fill="${fill}"/>`;
  const rising = ('▁▂▃▄▅▆▇█'.indexOf(text) + 1) / 8;
  if (rising) return box(0, CELL_HEIGHT * (1 - rising), CELL_WIDTH, CELL_HEIGHT * rising);
  if ('╸━'.includes(text)) return box(0, CELL_HEIGHT / 2 - 2, CELL_WIDTH / (text === '╸' ? 2 : 1), 4);
  if (text === '─') return box(0, CELL_HEIGHT / 2, CELL_WIDTH, 1);
  if (text === '│') return box(CELL_WIDTH / 2, 0, 1, CELL_HEIGHT);
  const weight = bold ? 'bold' : 'normal';
  return `<text x="${left}" y="${top + 12}" fill="${fill}" font-weight="${weight}">&#${text.codePointAt(0)};</text>`;
}

export async function drawPicture(captures, path) {
  const screens = captures.map(
    (capture) =>
      `<svg width="${80 * CELL_WIDTH}" height="${24 * CELL_HEIGHT}">${cellsOf(capture).map(shapeOf).join('')}</svg>`,
  );
  const style = `body { margin: 0 } main { display: inline-flex; gap: ${GAP}px; font: 13px "DejaVu Sans Mono", monospace }
    svg { background: #171a21; padding: ${PADDING}px 4px; border-radius: 8px; flex: none }`;
  const browser = await chromium.launch({
    executablePath: which('chromium', process.env),
    args: ['--disable-lcd-text'],
  });
  try {
    const page = await browser.newPage({ viewport: { width: 1400, height: 900 } });
    await page.setContent(`<style>${style}</style><main>${screens.join('')}</main>`);
    await page.locator('main').screenshot({ path, omitBackground: true });
  } finally {
    await browser.close();
  }
}
