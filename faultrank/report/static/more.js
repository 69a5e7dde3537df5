// A list that grows when its "Show more" button is pressed. The URL holds its length, so that a reload keeps it.

const MORE_AT_ONCE = 100;

/**
 * Sets up a list in `holder`, whose length is the URL's value of `key`. `draw(from, to)` returns the elements of those
 * items, and `onShown(count)` is told how many there are. Items are only ever added at the end, so nothing moves.
 * Call `start(length)` on the result to draw new items, and `update()` when the URL's value may have changed.
 */
function growingList({ key, holder, button, atFirst, step = MORE_AT_ONCE, draw, onShown }) {
  let [length, shown] = [0, 0];

  function update() {
    const wanted = Math.min(Math.max(Number(address().get(key)) || 0, atFirst), length);
    if (wanted < shown) clear();
    while (shown < wanted) {
      const end = Math.min(shown ? shown + step : atFirst, wanted);
      for (const item of draw(shown, end)) holder.append(item);
      shown = end;
    }
    button.hidden = shown === length;
    onShown?.(shown);
  }

  function clear() {
    holder.replaceChildren();
    shown = 0;
  }

  button.onclick = () => {
    const before = holder.children.length;
    amendAddress({ [key]: Math.min(shown + step, length) });
    update();
    // The first new item is now where the button was. The button is far below, or gone.
    const first = holder.children[before];
    (first.querySelector("button") ?? Object.assign(first, { tabIndex: -1 })).focus({ preventScroll: true });
  };

  function start(count) {
    length = count;
    clear();
    update();
  }

  return { start, update };
}
