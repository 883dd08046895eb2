import { hash } from 'node:crypto';
import { readAsset } from '../../../core/system/assets.ts';
import { PAGE_ASSETS } from '../assets.ts';
import { Html, html } from './html.ts';

/** How a later run knows the file for a report. */
export const SIGNATURE = '<meta name="generator" content="toolkit report">';

/** One file that can load nothing, send nothing, and run no script or style but the two that it was made with. */
export function documentOf(title: string, body: Html): string {
  const script = readAsset(PAGE_ASSETS.script.name).toString();
  const style = readAsset(PAGE_ASSETS.style.name).toString();
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${hash('sha256', script, 'base64')}'`,
    `style-src 'sha256-${hash('sha256', style, 'base64')}'`,
    // For the empty icon, without which a browser asks a server for one.
    'img-src data:',
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ].join('; ');
  return html`<!doctype html>
    <html lang="en">
    <head>
    <meta charset="utf-8">
    ${new Html(SIGNATURE)}
    <meta http-equiv="Content-Security-Policy" content="${new Html(policy)}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <meta name="color-scheme" content="light dark">
    <link rel="icon" href="data:,">
    <title>${title}</title>
    <style>${new Html(style)}</style>
    </head>
    <body>
    ${body}
    <script>${new Html(script)}</script>
    </body>
    </html>
  `.markup;
}
