// Each takes several milliseconds to load, which a command hook that has nothing to store should not pay.

export const crypto = () => process.getBuiltinModule('node:crypto');
export const zlib = () => process.getBuiltinModule('node:zlib');
export const net = () => process.getBuiltinModule('node:net');
