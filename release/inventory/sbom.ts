import type { ReleaseIndex } from '../../core/installation/release-index.ts';
import type { Component } from './components.ts';

export const SBOM_FILE = 'sbom.cdx.json';

function describe({ name, version, licence, folder, integrity }: Component): Record<string, unknown> {
  const purl = `pkg:${folder ? 'npm' : 'generic'}/${name.replace(/^@/, '%40')}@${version}`;
  const sha512 = integrity?.match(/^sha512-(\S+)/)?.[1];
  return {
    type: name === 'node' ? 'platform' : 'library',
    'bom-ref': purl,
    name,
    version,
    purl,
    licenses: [{ expression: licence }],
    hashes: sha512 && [{ alg: 'SHA-512', content: Buffer.from(sha512, 'base64').toString('hex') }],
  };
}

/** CycloneDX 1.6, without the optional time and serial number, so that equal builds have equal lists. */
export function sbomFor({ version, runtime, packs }: ReleaseIndex, shipped: readonly Component[]): string {
  const components = [...new Map(shipped.map(describe).map((entry) => [entry.purl, entry])).values()];
  const files = [...(runtime?.artifacts ?? []), ...packs.flatMap((pack) => pack.artifacts)].map(({ file, sha256 }) => ({
    type: 'file',
    name: file,
    hashes: [{ alg: 'SHA-256', content: sha256 }],
  }));
  const product = { type: 'application', 'bom-ref': 'toolkit', name: 'toolkit', version, components: files };
  const sbom = {
    bomFormat: 'CycloneDX',
    specVersion: '1.6',
    version: 1,
    metadata: { component: product },
    components,
    dependencies: [{ ref: 'toolkit', dependsOn: components.map(({ purl }) => purl) }],
  };
  return `${JSON.stringify(sbom, null, 2)}\n`;
}
