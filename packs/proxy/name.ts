export const PACK = 'proxy';
