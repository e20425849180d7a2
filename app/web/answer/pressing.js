/** Keep the conversation still under a press, or its release would fall on something else. */

let isPressed = false;
/** The latest redraw of each view that is waiting. @type {Map<object, () => void>} */
const waiting = new Map();

/** Have presses within an element hold redraws back. @param {HTMLElement} element */
export function holdWhilePressed(element) {
  element.addEventListener("pointerdown", ({ button }) => {
    if (button !== 0 || isPressed) return;
    isPressed = true;
    const over = new AbortController();
    const release = () => {
      over.abort();
      setTimeout(drawWaiting); // after the click
    };
    for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"])
      addEventListener(name, release, { signal: over.signal });
  });
}

/** Draw now, or else once the press is over. @param {object} view @param {() => void} draw */
export function betweenPresses(view, draw) {
  if (isPressed) waiting.set(view, draw);
  else draw();
}

function drawWaiting() {
  isPressed = false;
  for (const draw of waiting.values()) draw();
  waiting.clear();
}
