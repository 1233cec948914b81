/** In a sorted list of `count` items: the position of the first that `isBefore` fails for, or `count`. */
export function bisect(count: number, isBefore: (position: number) => boolean): number {
  let low = 0;
  for (let high = count; low < high; ) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}
