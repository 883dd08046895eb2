module.exports = {
  forbidden: [
    { name: 'core-imports-only-core', severity: 'error', from: { path: '^core/' }, to: { path: '^(cli|packs)/' } },
    { name: 'packs-do-not-import-cli', severity: 'error', from: { path: '^packs/' }, to: { path: '^cli/' } },
    {
      name: 'no-pack-imports-another',
      severity: 'error',
      from: { path: '^packs/([^/]+)/' },
      to: { path: '^packs/', pathNot: '^packs/$1/' },
    },
    {
      name: 'kernel-has-no-io',
      comment: 'The kernel imports nothing but itself, so it can hold no I/O.',
      severity: 'error',
      from: { path: '^core/kernel/' },
      to: { pathNot: '^core/kernel/' },
    },
    {
      name: 'the-library-only-exports',
      comment: 'What the product needs lives in the product, and lib/ names what of it is public.',
      severity: 'error',
      from: { path: '^(cli|packs|core)/' },
      to: { path: '^lib/' },
    },
    {
      name: 'hosts-through-the-registry',
      severity: 'error',
      from: { path: '^(cli|lib|packs)/' },
      to: { path: '^core/hosts/[^/]+/' },
    },
    {
      name: 'product-does-not-import-tooling',
      severity: 'error',
      from: { path: '^(cli|lib|packs|core)/' },
      to: { path: '^(build|release|verify|tests|bench)/' },
    },
    {
      name: 'oclif-stays-in-cli',
      severity: 'error',
      from: { path: '^(lib|packs|core)/' },
      to: { path: 'node_modules/@oclif/' },
    },
    {
      name: 'no-cycles',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only', 'dynamic-import'] } },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'require', 'node', 'default'] },
  },
};
