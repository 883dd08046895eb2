import * as v from 'valibot';

/** The last line of a host's output that is JSON of the given shape. */
export function lastEvent<S extends v.GenericSchema>(output: string, schema: S): v.InferOutput<S> | undefined {
  const line = v.pipe(v.string(), v.parseJson(), schema);
  return output
    .split('\n')
    .map((text) => v.safeParse(line, text))
    .findLast(({ success }) => success)?.output;
}
