/** Set on the tuning half of the scorecard (`npm run bench -- retrieval`), which also gates any change to them. */
export const WEIGHTS = {
  // A term of the task, where a plain word is 1.
  identifier: 1.5,
  identifierPart: 0.6,
  codeWord: 1.3,
  wordPair: 0.8,
  repeated: 0.3,
  fadeWords: 60,

  // A chunk: BM25 of its text, and then what it declares.
  saturation: 1.0,
  lengthNorm: 0.5,
  inName: 0.3,
  inRareName: 0.5,
  named: 0.5,
  sameDeclaration: 0.6,

  // A file, where its best chunk is 1.
  wholeFile: 0.8,
  fileLengthNorm: 0.4,
  inPath: 0.8,
  pathGiven: 1,
  changedOften: 0.1,
  testsItsSource: 0.5,
  test: 0.55,
  example: 0.5,
  prose: 0.4,

  // From scores to chances, and from chances to a share of the budget.
  fileSharpness: 5.5,
  chunkSharpness: 4,
  testShare: 0.3,
  firstOfFile: 0.3,
  inCore: 0.35,
  coreLines: 5,
  costExponent: 0.7,
  sizeExponent: 0.6,
  leadShare: 0.5,
  declaredLine: 1.5,
  comment: 0.5,
};
