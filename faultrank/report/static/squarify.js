// The squarified treemap of Bruls, Huizing and van Wijk.

/** Divides `box` into one box for each size. The sizes must be positive, and sorted with the largest first. */
function squarify(sizes, box) {
  let { x, y, width, height } = box;
  const scale = (width * height) / total(sizes, (size) => size);
  const areas = sizes.map((size) => size * scale);
  const boxes = [];
  while (boxes.length < areas.length) {
    const isWide = width > height;
    const side = isWide ? height : width;
    const strip = nextStrip(areas, boxes.length, side);
    const depth = total(strip, (area) => area) / side;
    let along = 0;
    for (const length of strip.map((area) => area / depth)) {
      boxes.push(isWide ? { x, y: y + along, width: depth, height: length } : { x: x + along, y, width: length, height: depth });
      along += length;
    }
    if (isWide) [x, width] = [x + depth, width - depth];
    else [y, height] = [y + depth, height - depth];
  }
  return boxes;
}

/** Returns the areas of the next strip: from `start` on, as long as adding one improves the worst aspect ratio. */
function nextStrip(areas, start, side) {
  const worst = (sum, smallest) => Math.max((side ** 2 * areas[start]) / sum ** 2, sum ** 2 / (side ** 2 * smallest));
  let sum = areas[start];
  let end = start + 1;
  while (end < areas.length && worst(sum + areas[end], areas[end]) <= worst(sum, areas[end - 1])) sum += areas[end++];
  return areas.slice(start, end);
}
