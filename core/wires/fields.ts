import * as v from 'valibot';

/** Responses are read leniently: a field of another type than expected counts as absent, and costs no other field. */
export const maybe = <S extends v.GenericSchema>(schema: S) => v.fallback(v.optional(schema), undefined);

export const count = maybe(v.pipe(v.number(), v.integer(), v.minValue(0)));
export const label = maybe(v.pipe(v.string(), v.maxLength(300)));
