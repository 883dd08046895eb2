/** The page's script and style: each asset's name in the binary, and the source that the build makes it from. */
export const PAGE_ASSETS = {
  script: { name: 'report/page.js', source: 'cli/report/browser/main.ts' },
  style: { name: 'report/page.css', source: 'cli/report/browser/page.css' },
} as const;
