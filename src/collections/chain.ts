/** The items of each part, one part after the other. A part is not touched before its turn. */
export async function* chain<T>(...parts: (Iterable<T> | AsyncIterable<T>)[]): AsyncGenerator<T> {
  for (const part of parts) yield* part;
}
