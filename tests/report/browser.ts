import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { which } from '../../core/system/which.ts';

/** Without these, Chromium calls its maker at every start. */
const QUIET = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export function launchBrowser() {
  return chromium.launch({ executablePath: which('chromium', process.env), args: QUIET });
}

/** `troubles` gets every request but the file's own, and every error, console message and dialog. */
export async function openPage(browser, file, options = {}) {
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, ...options });
  const url = pathToFileURL(file).href;
  const troubles = [];
  page.on('request', (request) => request.url() === url || troubles.push(`request: ${request.url()}`));
  page.on('console', (message) => troubles.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => troubles.push(`error: ${error.message}`));
  page.on('dialog', (dialog) => troubles.push(`dialog: ${dialog.message()}`) && dialog.dismiss());
  await page.goto(url);
  return { page, troubles };
}

/** For each canvas in `selector`, how many of its pixels have the colour that the style sheet calls `name`. */
export function pixelsOf(page, selector, name) {
  return page.$$eval(
    `${selector} canvas`,
    (canvases, property) => {
      const hex = getComputedStyle(document.documentElement).getPropertyValue(property).trim();
      const wanted = new Uint32Array(
        Uint8Array.from(`${hex}ff`.match(/\w\w/g), (pair) => Number.parseInt(pair, 16)).buffer,
      )[0];
      return canvases.map((canvas) => {
        const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
        copy.drawImage(canvas, 0, 0);
        const pixels = new Uint32Array(copy.getImageData(0, 0, canvas.width, canvas.height).data.buffer);
        return pixels.reduce((count, pixel) => count + (pixel === wanted), 0);
      });
    },
    `--${name}`,
  );
}
